import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Connection, Reader } from '../../runner/model/adapter.ts';
import { InputError, messageOf, OutageError } from '../../runner/model/errors.ts';
import { gitFolderProblem, pathProblem, runnerFileProblem } from '../files/paths.ts';
import { type Content, type Files, filesReader, LARGEST_FILE, textOf } from '../files/records.ts';
import type { Kind } from '../files/tree.ts';
import type { FolderConfig } from './index.ts';

/** Blocking reads of small files are several times as fast; a pause after this many lets a signal through. */
const READS_AT_A_STRETCH = 1000;

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** The path with every link resolved, as far as it exists. */
export function canonicalPath(path: string): string {
  return unlessMissing(() => realpathSync.native(path)) ?? join(canonicalPath(dirname(path)), basename(path));
}

/** Only "there is no such thing" may pass for an answer. Any other failure leaves the read incomplete. */
function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw new OutageError('target', `cannot read the folder: ${messageOf(error)}`, 'let this user read it');
  }
}

/** The target folder on disk. It may itself be reached through a link, but no link inside it is followed. */
export class Disk implements Files {
  /** Canonical, and ending in a slash, as is `#repository`. */
  readonly top: string;
  readonly #repository: string;
  readonly #signal: AbortSignal;

  constructor({ config, environment, root, signal }: Connection<FolderConfig>) {
    const named = environment.setting(config.path);
    this.top = join(canonicalPath(resolve(root, named)), '/');
    this.#repository = join(canonicalPath(root), '/');
    this.#signal = signal;

    const fix = 'change `target.path`';
    const problem = gitFolderProblem(this.top) ?? this.#protection(this.top);
    if (problem) throw new InputError({ message: `the folder ${named} ${problem}`, fix });
    const found = unlessMissing(() => statSync(resolve(this.top)));
    if (found && !found.isDirectory()) throw new InputError({ message: `${named} is not a folder`, fix });
    // Git keeps no empty folders. Elsewhere, a missing one is a typing mistake or a volume that is not mounted.
    if (!found && !this.top.startsWith(this.#repository)) {
      throw new OutageError('target', `there is no folder ${named}`, `create or mount it, or ${fix}`);
    }
  }

  readonly forbids = (path: string): string | undefined => pathProblem(path) ?? this.#protection(this.top + path);

  readonly listing = (folder: string): [string, Kind][] => {
    const entries = unlessMissing(() => readdirSync(this.top + folder, { withFileTypes: true })) ?? [];
    return entries.map((entry) => [entry.name, entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'other']);
  };

  async contents(paths: readonly string[]): Promise<Map<string, Content>> {
    const contents = new Map<string, Content>();
    const checked = new Set<string>();
    for (const [index, path] of paths.entries()) {
      if (index % READS_AT_A_STRETCH === 0) await setImmediate(undefined, { signal: this.#signal });
      const content = this.content(path, checked);
      if (content !== undefined) contents.set(path, content);
    }
    return contents;
  }

  /** `checked` remembers the folders that proved to be where their names say. */
  content(path: string, checked = new Set<string>()): Content | undefined {
    const file = this.top + path;
    const folder = dirname(file);
    if (!checked.has(folder) && canonicalPath(folder) !== folder) return null;
    checked.add(folder);
    return unlessMissing(() => readText(file));
  }

  #protection(absolute: string): string | undefined {
    if (!absolute.startsWith(this.#repository)) return undefined;
    return runnerFileProblem(absolute.slice(this.#repository.length));
  }
}

function readText(file: string): Content {
  let descriptor: number;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (codeOf(error) === 'ELOOP') return null;
    throw error;
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > LARGEST_FILE) return null;
    return textOf(readFileSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

export function folderReader(connection: Connection<FolderConfig>): Reader {
  return filesReader(
    connection.spec,
    async () => new Disk(connection),
    async () => {},
  );
}
