import { OutageError } from '../../model/errors.ts';
import { Batch } from './batch.ts';
import { checkedId, type Git } from './git.ts';

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface CommitHeader {
  tree: string;
  parents: string[];
}

/** The line before an object, or the one that says that there is none. `end` is where the whole answer ends. */
function header(output: Buffer): { id?: string; type?: string; start: number; end: number } | undefined {
  const start = output.indexOf('\n') + 1;
  if (start === 0) return undefined;
  const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)\n$/.exec(output.toString('utf8', 0, start)) ?? [];
  return { id, type, start, end: size === undefined ? start : start + Number(size) + 1 };
}

/** Reads objects through one `git cat-file --batch`. */
export class Objects {
  readonly #commits = new Map<string, CommitHeader>();
  readonly #batch: Batch;

  constructor(readonly git: Git) {
    this.#batch = new Batch(git, { command: ['cat-file', '--batch'], measure: (output) => header(output)?.end });
  }

  async read(name: string): Promise<GitObject | undefined> {
    // Git reads these as relative to the current folder, and exits when they lead outside.
    if (/^[^:]*:\.\.?\/|\0/.test(name)) return undefined;
    if (/[\r\n]/.test(name)) {
      const found = await this.git.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', name]);
      return found.ok ? this.read(found.stdout.trim()) : undefined;
    }
    const answer = await this.#batch.ask(`${name}\n`);
    const { id, type, start } = header(answer) ?? {};
    return id && type ? { id, type, content: answer.subarray(start, -1) } : undefined;
  }

  async hasCommit(id: string): Promise<boolean> {
    return this.#commits.has(id) || (await this.read(id))?.type === 'commit';
  }

  async commit(id: string): Promise<CommitHeader> {
    const known = this.#commits.get(id);
    if (known) return known;
    const object = await this.read(checkedId(id));
    const text = object?.type === 'commit' ? object.content.toString('latin1') : '';
    const [, tree, lines] = /^tree (\w+)\n((?:parent \w+\n)*)/.exec(text) ?? [];
    if (!tree) throw new OutageError('forge', `this clone has no commit ${id}`);
    const found = { tree, parents: lines?.match(/(?<=^parent )\w+/gm) ?? [] };
    this.#commits.set(id, found);
    return found;
  }

  close(): Promise<void> {
    return this.#batch.close();
  }
}
