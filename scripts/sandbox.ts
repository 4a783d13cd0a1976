import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A new git repository with a home folder of its own, so that nothing of the user's is read or changed. */
export class Sandbox {
  readonly repository: string;
  readonly env: NodeJS.ProcessEnv;

  private constructor(readonly folder: string) {
    this.repository = join(folder, 'ops');
    this.env = { PATH: process.env.PATH, HOME: join(folder, 'home'), GIT_CONFIG_NOSYSTEM: '1' };
  }

  static async create(folder: string): Promise<Sandbox> {
    const sandbox = new Sandbox(folder);
    await Promise.all([sandbox.repository, join(folder, 'home')].map((path) => mkdir(path, { recursive: true })));
    await sandbox.run('git', 'init', '--quiet', '--initial-branch=main');
    return sandbox;
  }

  /** Gives what the program printed. Throws unless it exits with 0. */
  async run(program: string, ...words: string[]): Promise<string> {
    try {
      return (await promisify(execFile)(program, words, { cwd: this.repository, env: this.env })).stdout;
    } catch (error) {
      const { message, stdout } = error as Error & { stdout?: string };
      throw new Error(`${message}\n${stdout ?? ''}`);
    }
  }

  /** Does for later programs what `init` tells the user to do in their shell. */
  async loadKeys(): Promise<void> {
    const script = 'eval "$(cat "$HOME"/.config/writepath/*/*.env)"; echo "$WRITEPATH_PLAN_KEY $WRITEPATH_APPLY_KEY"';
    [this.env.WRITEPATH_PLAN_KEY, this.env.WRITEPATH_APPLY_KEY] = (await this.run('sh', '-c', script))
      .trim()
      .split(' ');
  }

  /** The start of the id of the one plan that waits for approval. */
  async waitingPlan(): Promise<string> {
    const branches = await this.run('git', 'ls-remote', 'origin', 'refs/heads/writepath/plan/*');
    const id = /\/([0-9a-f]{12})[0-9a-f]{20}$/m.exec(branches)?.[1];
    if (!id) throw new Error('no plan waits for approval');
    return id;
  }
}
