import { fold } from './paths.ts';

/** `other` is a link, a submodule or a device: never read, written or followed. */
export type Kind = 'file' | 'folder' | 'other';

/** The names in a folder, which is '' for the top or else ends in a slash. Empty where there is no such folder. */
export type Listing = (folder: string) => Iterable<readonly [name: string, kind: Kind]>;

interface Names {
  kinds: Map<string, Kind>;
  /** By folded name. Made only when a new name needs it. */
  spellings?: Map<string, string>;
}

const DESCRIPTIONS: Record<Kind, string> = { file: 'a file', folder: 'a folder', other: 'a link or special file' };

/** The names that exist and those that a plan adds, to find the ones that cannot stand together. */
export class Tree {
  readonly #folders = new Map<string, Names>();

  constructor(private readonly listing: Listing) {}

  /** Makes room for a file or a folder, or says what is in its way. */
  claim(path: string, kind: Kind = 'file'): string | undefined {
    const parts = path.split('/');
    let folder = '';
    for (const [index, name] of parts.entries()) {
      const problem = this.#claimName(folder, name, index === parts.length - 1 ? kind : 'folder');
      if (problem) return problem;
      folder += `${name}/`;
    }
    return undefined;
  }

  #claimName(folder: string, name: string, needed: Kind): string | undefined {
    const names = this.#folders.get(folder) ?? { kinds: new Map(this.listing(folder)) };
    this.#folders.set(folder, names);
    const kind = names.kinds.get(name);
    if (kind === needed) return undefined;
    if (kind) return `needs ${JSON.stringify(folder + name)} to be a ${needed}, but that is ${DESCRIPTIONS[kind]}`;

    names.spellings ??= new Map([...names.kinds.keys()].map((known) => [fold(known), known]));
    const twin = names.spellings.get(fold(name));
    if (twin) return `collides with ${JSON.stringify(folder + twin)}: they differ only in case or Unicode form`;
    names.kinds.set(name, needed);
    names.spellings.set(fold(name), name);
    return undefined;
  }
}

/** The files at any depth, but for those that `skip` names or that lie in a folder which it names. */
export function* filesIn(listing: Listing, skip: (path: string) => unknown, folder = ''): Generator<string> {
  for (const [name, kind] of listing(folder)) {
    const path = folder + name;
    if (kind === 'other' || skip(path)) continue;
    if (kind === 'file') yield path;
    else yield* filesIn(listing, skip, `${path}/`);
  }
}
