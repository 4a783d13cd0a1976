import { readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { sha256 } from '../../../model/canonical.ts';
import { InputError } from '../../../model/errors.ts';
import { duration, text } from '../../../model/schema.ts';
import { type SourceConnection, sourceProperties } from '../../../model/source.ts';
import { milliseconds } from '../../../model/time.ts';
import { MEBIBYTE, tooLarge } from '../formats/limits.ts';

export const fileProperties = {
  ...sourceProperties,
  path: text("The file, from the repository's root."),
  maxAge: duration('Refuse a file that last changed longer ago. A committed file is as old as its last commit.'),
} as const;

export interface EvidenceFile {
  /** As the user wrote it, for messages. */
  file: string;
  bytes: Buffer;
  digest: string;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'may not be read by this user',
  ELOOP: 'is a link that leads in a circle',
};

export function unreadable(file: string): (error: NodeJS.ErrnoException) => never {
  return ({ code = 'no reason given' }) => {
    const message = `this path ${CAUSES[code] ?? `cannot be read (${code})`}`;
    throw new InputError({ file, message, fix: "correct the path; those in a spec start at the repository's root" });
  };
}

/** The real path of something in the work tree. Links count, since whoever commits evidence can commit a link. */
export async function insideRepository(root: string, file: string): Promise<string> {
  const [top, real] = await Promise.all([realpath(root), realpath(resolve(root, file))]).catch(unreadable(file));
  const inner = relative(top, real);
  const parts = inner.toLowerCase().split(sep);
  if (parts[0] !== '..' && !isAbsolute(inner) && !parts.includes('.git')) return real;
  throw new InputError({
    file,
    message: `this path leads ${parts.includes('.git') ? 'into .git' : 'out of the repository'}`,
    fix: 'put the evidence itself, not a link to it, in the work tree',
  });
}

export async function readBounded(path: string, file: string, mebibytes: number): Promise<EvidenceFile> {
  const found = await stat(path).catch(unreadable(file));
  if (!found.isFile()) throw new InputError({ file, message: 'this is not a regular file', fix: 'name a file' });
  if (found.size > mebibytes * MEBIBYTE) throw tooLarge(file, mebibytes);
  const bytes = await readFile(path).catch(unreadable(file));
  return { file, bytes, digest: sha256(bytes) };
}

export async function readEvidenceFile(
  { root, clock }: SourceConnection<unknown>,
  { path: file, maxAge }: { path: string; maxAge?: string },
  mebibytes: number,
): Promise<EvidenceFile> {
  const path = await insideRepository(root, file);
  const read = await readBounded(path, file, mebibytes);
  if (maxAge === undefined) return read;
  const { lastChanged } = await import('./history.ts');
  const changed = await lastChanged(path, file);
  if (clock.now().getTime() - changed.getTime() <= milliseconds(maxAge)) return read;
  throw new InputError({
    file,
    message: `the file last changed at ${changed.toISOString()}, more than ${maxAge} ago`,
    fix: 'export it again, or raise `maxAge`',
  });
}
