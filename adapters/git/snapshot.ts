import { InputError } from '../../runner/model/errors.ts';
import { SETTINGS_FILE } from '../../runner/model/settings.ts';
import { forgeFileProblem, pathProblem, runnerFileProblem } from '../files/paths.ts';
import { type Content, type Files, LARGEST_FILE, textOf } from '../files/records.ts';
import { type Kind, Tree } from '../files/tree.ts';
import type { Scratch } from './scratch.ts';

interface Entry {
  kind: Kind;
  mode: string;
  id: string;
  size: number;
}

/** The stored text of a file; null deletes it. */
export type Changes = ReadonlyMap<string, string | null>;

const KINDS: Record<string, Kind> = { '040000': 'folder', '100644': 'file', '100755': 'file' };

/** The files of one commit; of none, where the branch has not been started. */
export class Snapshot implements Files {
  /** By folder, then by name. */
  readonly #folders = new Map<string, Map<string, Entry>>();

  private constructor(
    private readonly scratch: Scratch,
    readonly tip: string | undefined,
    /** The records' folder: empty, or ending in a slash. */
    private readonly prefix: string,
  ) {}

  static async of(scratch: Scratch, tip: string | undefined, folder: string | undefined): Promise<Snapshot> {
    const snapshot = new Snapshot(scratch, tip, folder ? `${folder}/` : '');
    const rows = tip ? (await scratch.run(['ls-tree', '-r', '-t', '-l', '-z', tip])).toString() : '';
    for (const [, mode = '', id = '', size, path = ''] of rows.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
      const [parent, name] = split(path);
      const names = snapshot.#folders.get(parent) ?? new Map<string, Entry>();
      snapshot.#folders.set(parent, names.set(name, { kind: KINDS[mode] ?? 'other', mode, id, size: Number(size) }));
    }
    const problem = folder && snapshot.#folderProblem(folder);
    if (problem) throw new InputError({ message: `the folder ${folder} ${problem}`, fix: 'change `target.path`' });
    return snapshot;
  }

  readonly forbids = (path: string): string | undefined => pathProblem(path) ?? this.#protection(this.prefix + path);

  readonly listing = (folder: string): [string, Kind][] => this.#names(this.prefix + folder);

  async contents(paths: readonly string[]): Promise<Map<string, Content>> {
    const contents = new Map<string, Content>();
    const texts: [string, Entry][] = [];
    for (const path of paths) {
      const entry = this.#entry(path);
      if (entry?.kind === 'file' && entry.size <= LARGEST_FILE) texts.push([path, entry]);
      else if (entry) contents.set(path, null);
    }
    const output = await this.scratch.run(['cat-file', '--batch', '--buffer'], lines(texts.map(([, { id }]) => id)));
    let end = -1;
    for (const [path, { size }] of texts) {
      // Each blob comes as a header line, its bytes and a line feed.
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + size;
      contents.set(path, textOf(output.subarray(start, end)));
    }
    return contents;
  }

  /** Makes a child of this commit. Nothing is checked out, so no filter or line-end setting changes a byte. */
  async commit(changes: Changes, message: string): Promise<string> {
    const { scratch, tip } = this;
    const blobs = [...changes.values()].map((text) => {
      return `blob\nmark :1\ndata ${Buffer.byteLength(text ?? '')}\n${text ?? ''}\nget-mark :1`;
    });
    const ids = (await scratch.run(['fast-import', '--quiet'], lines(blobs))).toString().split('\n');
    const entries = [...changes].map(([path, text], index) => {
      const mode = text === null ? '0' : (this.#entry(path)?.mode ?? '100644');
      return `${mode} ${ids[index]}\t${this.prefix}${path}\0`;
    });
    await scratch.run(['read-tree', tip ?? '--empty']);
    await scratch.run(['update-index', '-z', '--index-info'], entries.join(''));
    const tree = (await scratch.run(['write-tree'])).toString().trim();
    return (await scratch.run(['commit-tree', ...(tip ? ['-p', tip] : []), tree], message)).toString().trim();
  }

  #entry(path: string): Entry | undefined {
    const [parent, name] = split(this.prefix + path);
    return this.#folders.get(parent)?.get(name);
  }

  #names(folder: string): [string, Kind][] {
    return [...(this.#folders.get(folder) ?? [])].map(([name, { kind }]) => [name, kind]);
  }

  /** One repository has many addresses, so the runner's own branch is known by what it holds. */
  #protection(path: string): string | undefined {
    return this.#folders.get('')?.has(SETTINGS_FILE) ? runnerFileProblem(path) : forgeFileProblem(path);
  }

  #folderProblem(folder: string): string | undefined {
    return this.#protection(folder) ?? new Tree((parent) => this.#names(parent)).claim(folder, 'folder');
  }
}

function split(path: string): [folder: string, name: string] {
  const cut = path.lastIndexOf('/') + 1;
  return [path.slice(0, cut), path.slice(cut)];
}

function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}
