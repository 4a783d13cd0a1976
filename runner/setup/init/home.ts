import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { sha256 } from '../../model/canonical.ts';
import type { Environment } from '../../model/environment.ts';
import { InputError } from '../../model/errors.ts';

const BASES = { XDG_CONFIG_HOME: '.config', XDG_DATA_HOME: '.local/share' } as const;

export function homeOf(environment: Environment): string {
  return environment.variables.HOME || homedir();
}

/** A folder of the user's own for this clone. It never lies in the work tree, from where it could be committed. */
export function userFolder(base: keyof typeof BASES, root: string, environment: Environment): string {
  const given = environment.variables[base];
  const parent = given && isAbsolute(given) ? given : join(homeOf(environment), BASES[base]);
  const folder = join(parent, 'writepath', `${basename(root)}-${sha256(root).slice(0, 8)}`);
  const fromRoot = relative(root, realFolder(folder));
  if (fromRoot.split(sep)[0] === '..' || isAbsolute(fromRoot)) return folder;
  throw new InputError({
    message: `${parent} lies inside this repository, where keys could be committed`,
    fix: `set ${base} to a folder outside it`,
  });
}

/** With links resolved, as far as the path exists. */
function realFolder(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realFolder(dirname(path)), basename(path));
}
