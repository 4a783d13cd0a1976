import { execFile } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** A path in writepath's own package, whether that is installed or checked out. */
export function shipped(...path: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('writepath/package.json')), ...path);
}

/** The files under a folder, at any depth, as sorted paths from it. */
export async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => relative(folder, join(parentPath, name))).sort();
}

export async function pack(folder: string): Promise<Buffer> {
  const { create } = await import('tar');
  // Even a portable archive keeps most of each mode, and that follows the umask of whoever installed the command.
  const onWriteEntry = ({ stat }: { stat?: { mode: number } }): void => {
    if (stat) stat.mode = 0o644;
  };
  const options = { cwd: folder, prefix: 'writepath', portable: true, noMtime: true, onWriteEntry };
  return create(options, await filesUnder(folder)).concat();
}

/** The running command as a tar archive. The same command always gives the same bytes. */
export async function packRunner(): Promise<Buffer> {
  const here = fileURLToPath(import.meta.url);
  if (!here.endsWith('.ts')) return pack(dirname(here));
  // It runs from source, which may be newer than any build that lies around.
  const folder = await mkdtemp(join(tmpdir(), 'writepath-'));
  try {
    await promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/build.ts', folder], { cwd: shipped() });
    return await pack(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
