import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../model/errors.ts';
import { SETTINGS_FILE, type Settings } from '../model/settings.ts';
import type { Spec } from '../model/spec.ts';
import { suggest } from '../model/suggest.ts';
import { parseSettings } from './settings.ts';
import { parseSpec, specName } from './spec.ts';
import { LARGEST_FILE, tooLarge } from './yaml-file.ts';

const YAML_FILE = /^[^.].*\.ya?ml$/;

/** The nearest folder with a `.git`, else `cwd` itself: a dry run needs no repository. */
export function findRoot(cwd: string): string {
  for (let folder = resolve(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return resolve(cwd);
  }
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function listedSpecs(root: string): string[] {
  const folder = join(root, 'specs');
  const entries = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  return entries
    .filter((entry) => YAML_FILE.test(entry))
    .sort()
    .map((entry) => `specs/${entry}`);
}

function filesFor(root: string, name: string, listed: readonly string[]): string[] {
  const named = listed.filter((file) => specName(file) === name);
  if (named.length > 0) return named;
  const places = [resolve(root, name), resolve(root, 'specs', name)];
  const path = places
    .flatMap((place) => [place, join(place, 'spec.yaml')])
    .find((place) => /\.ya?ml$/.test(place) && isFile(place));
  if (path === undefined) {
    const fix =
      listed.length > 0 ? suggest(name, listed.map(specName)) : 'put specs in specs/, or run `writepath init`';
    throw new InputError({ message: `there is no spec \`${name}\``, fix });
  }
  const file = relative(root, path);
  if (!file.startsWith(`..${sep}`) && !isAbsolute(file)) return [file.split(sep).join('/')];
  throw new InputError({ message: `the spec \`${name}\` lies outside the repository`, fix: 'move it to specs/' });
}

/** Paths from the root. A name is a spec's, or a path to its file or folder; no names means all of `specs/*.yaml`. */
export function specFiles(root: string, names: readonly string[]): string[] {
  const listed = listedSpecs(root);
  const files = names.length === 0 ? listed : [...new Set(names.flatMap((name) => filesFor(root, name, listed)))];
  const owners = new Map<string, string>();
  for (const file of files) {
    // Ledger branches are files too, and some file systems ignore case.
    const name = specName(file).toLowerCase();
    const rival = owners.get(name);
    if (rival)
      throw new InputError({ file, message: `${rival} has the same name, and so the same ledger`, fix: 'rename one' });
    owners.set(name, file);
  }
  return files;
}

export function readText(root: string, file: string): string {
  const path = join(root, file);
  if (!isFile(path)) throw new InputError({ file, message: 'this is not a file', fix: 'correct the path' });
  if (statSync(path).size > LARGEST_FILE) throw tooLarge(file);
  return readFileSync(path, 'utf8');
}

export function readSpec(root: string, file: string): Spec {
  return parseSpec(file, readText(root, file));
}

/** Undefined when the repository has no settings yet. */
export function readSettings(root: string): Settings | undefined {
  return existsSync(join(root, SETTINGS_FILE)) ? parseSettings(readText(root, SETTINGS_FILE)) : undefined;
}
