import { createHash } from 'node:crypto';
import { OutageError } from '../../model/errors.ts';
import type { FileChange } from '../../model/repository.ts';
import { Batch, END, untilEnd } from './batch.ts';
import type { Objects } from './objects.ts';

/** Plumbing, which ignores the user's diff and log settings. */
const DIFF_TREE = ['diff-tree', '-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];

/** Compares commits through one `git diff-tree --stdin`. */
export class Trees {
  readonly #batch: Batch;

  constructor(readonly objects: Objects) {
    this.#batch = new Batch(objects.git, { command: [...DIFF_TREE, '--stdin'], measure: untilEnd });
  }

  /** With no `from`, every file counts as added. */
  async diff(from: string | undefined, to: string, folder = ''): Promise<FileChange[]> {
    const prefix = folder === '' || folder === '.' ? '' : folder.replace(/\/?$/, '/');
    const [before, after] = await Promise.all([
      from === undefined ? undefined : this.#treeAt(from, prefix),
      this.#treeAt(to, prefix),
    ]);
    if (before === after) return [];
    const pair = `${before ?? emptyTree(to)} ${after ?? emptyTree(to)}\n`;
    const output = (await this.#batch.ask(pair, END)).toString();
    // Git passes over a pair that it cannot read, which must not look like no change.
    if (!output.startsWith(pair)) throw new OutageError('forge', `git cannot compare the trees ${pair.trim()}`);
    return Array.from(
      output.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g),
      ([, mode = '', blob = '', letter, path]): FileChange => ({
        path: prefix + path,
        status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
        mode,
        blob,
      }),
    );
  }

  close(): Promise<void> {
    return this.#batch.close();
  }

  async #treeAt(commit: string, prefix: string): Promise<string | undefined> {
    const { tree } = await this.objects.commit(commit);
    if (prefix === '') return tree;
    const found = await this.objects.read(`${tree}:${prefix.slice(0, -1)}`);
    return found?.type === 'tree' ? found.id : undefined;
  }
}

/** Every repository knows this tree. Any of its ids shows which hash it uses. */
function emptyTree(anyId: string): string {
  return createHash(anyId.length === 40 ? 'sha1' : 'sha256')
    .update('tree 0\0')
    .digest('hex');
}
