import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { simpleGit } from 'simple-git';
import { messageOf, OutageError } from '../../../model/errors.ts';

export async function runGit(folder: string, ...args: string[]): Promise<string> {
  try {
    return await simpleGit(folder).raw(args);
  } catch (error) {
    throw new OutageError('source', `git failed: ${messageOf(error).trim()}`, 'check that the path is in a git clone');
  }
}

export async function isShallow(folder: string): Promise<boolean> {
  return (await runGit(folder, 'rev-parse', '--is-shallow-repository')).trim() === 'true';
}

export const FETCH_HISTORY = 'run `git fetch --unshallow` first, or check out with `fetch-depth: 0`';

/** A checkout stamps every file with its own time, so only history knows the age of a file that is as committed. */
export async function lastChanged(path: string, file: string): Promise<Date> {
  const [folder, name] = [dirname(path), `:(literal)${basename(path)}`];
  if (await runGit(folder, 'status', '--porcelain', '--ignored', '-uall', '--', name)) return (await stat(path)).mtime;
  const last = await runGit(folder, 'log', '-1', '--no-show-signature', '--format=%cI %P', '--', name);
  const [time = '', parent] = last.trim().split(' ');
  if (!parent && (await isShallow(folder))) {
    throw new OutageError('source', `a shallow clone cannot tell the age of ${file} for \`maxAge\``, FETCH_HISTORY);
  }
  return new Date(time);
}
