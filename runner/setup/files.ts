import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** Files by their path from the repository's root. */
export type Files = Map<string, string | Buffer>;

export async function readIfThere(path: string): Promise<Buffer | undefined> {
  return existsSync(path) ? readFile(path) : undefined;
}

/** The paths at which the work tree holds something else, or nothing. */
export async function differing(root: string, files: ReadonlyMap<string, string | Buffer>): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, content] of files) {
    if (!(await readIfThere(join(root, path)))?.equals(Buffer.from(content))) paths.push(path);
  }
  return paths;
}

/** Writes those that differ, and gives their paths. */
export async function writeFiles(root: string, files: Files): Promise<string[]> {
  const paths = await differing(root, files);
  for (const [path, content] of files) {
    if (!paths.includes(path)) continue;
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  return paths;
}

/** Writes those that do not exist, and gives their paths. */
export function addFiles(root: string, files: Files): Promise<string[]> {
  return writeFiles(root, new Map([...files].filter(([path]) => !existsSync(join(root, path)))));
}
