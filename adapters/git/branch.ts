import { resolve } from 'node:path';
import type { Answer, Connection, Reader } from '../../runner/model/adapter.ts';
import { filesReader } from '../files/records.ts';
import { type GitConfig, isLocalPath, placeOf } from './config.ts';
import { Scratch } from './scratch.ts';
import { Snapshot } from './snapshot.ts';

/** The target branch, as one identity reaches it. */
export class Branch {
  #last: Snapshot | undefined;

  private constructor(
    private readonly scratch: Scratch,
    private readonly url: string,
    private readonly ref: string,
    private readonly folder: string | undefined,
  ) {}

  static async open(connection: Connection<GitConfig>, identity: 'read' | 'write'): Promise<Branch> {
    const { url, branch, path } = placeOf(connection.config, connection.environment);
    const address = isLocalPath(url) ? resolve(connection.root, url) : url;
    return new Branch(await Scratch.open(connection, identity), address, `refs/heads/${branch}`, path);
  }

  /** Asks the remote every time, and fetches only a tip that is new. */
  async look(): Promise<Snapshot> {
    const { scratch, url, ref } = this;
    const listed = (await scratch.run(['ls-remote', '--heads', '--', url, ref])).toString().split('\n');
    let tip = listed.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0];
    if (this.#last && this.#last.tip === tip) return this.#last;
    if (tip) {
      await scratch.run(['fetch', '--quiet', '--keep', '--depth=1', '--no-tags', '--', url, `+${ref}:refs/heads/tip`]);
      tip = (await scratch.run(['rev-parse', 'refs/heads/tip'])).toString().trim();
    }
    this.#last = await Snapshot.of(scratch, tip, this.folder);
    return this.#last;
  }

  /**
   * The commit is a child of `tip`, so this is a fast-forward. The lease makes it stricter: a plain push would also
   * go through on a branch that was rewound or deleted meanwhile, and bring back what someone had removed.
   */
  async push(commit: string, { tip }: Snapshot, ...flags: string[]): Promise<Answer> {
    const { scratch, url, ref } = this;
    const args = ['push', '--porcelain', `--force-with-lease=${ref}:${tip ?? ''}`, ...flags];
    const { output, failure } = await scratch.attempt([...args, '--', url, `${commit}:${ref}`]);
    if (failure === undefined) return { status: 'accepted' };
    const rejected = /^!\t.*\t\[(remote )?rejected\]/m.test(output.toString());
    return { status: rejected ? 'failed' : 'unknown', reason: failure };
  }

  close(): Promise<void> {
    return this.scratch.close();
  }
}

export async function gitReader(connection: Connection<GitConfig>): Promise<Reader> {
  const branch = await Branch.open(connection, 'read');
  return filesReader(
    connection.spec,
    () => branch.look(),
    () => branch.close(),
  );
}
