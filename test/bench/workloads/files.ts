import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bareRepository, GIT_ENV, scratchFolder } from '../../support/git.ts';
import { changedAmong, numbers, textBefore, textWanted, type Workload } from '../workload.ts';

export const pathOf = (index: number) => `part-${Math.floor(index / 1000)}/page-${index}.txt`;

function pages(size: number, folder: string, target: object) {
  return {
    size,
    spec: { records: { from: 'rows', key: ['path'], fields: { path: 'row.path', content: 'row.content' } }, target },
    wanted: numbers(size).map((index) => ({ path: pathOf(index), content: textWanted(index) })),
    stop: async () => rmSync(folder, { recursive: true }),
  };
}

export async function folderOf(size: number): Promise<Workload & { folder: string }> {
  const folder = scratchFolder();
  const write = (index) => writeFileSync(join(folder, pathOf(index)), textBefore(index));
  for (const part of numbers(Math.ceil(size / 1000))) mkdirSync(join(folder, `part-${part}`));
  numbers(size).forEach(write);
  return {
    ...pages(size, folder, { type: 'folder', path: { env: 'SITE_FOLDER' } }),
    folder,
    env: { SITE_FOLDER: folder },
    reset: async () => numbers(size / 10).forEach((tenth) => void write(tenth * 10)),
    changed: async () =>
      changedAmong(
        numbers(size).map((index) => readFileSync(join(folder, pathOf(index)), 'utf8')),
        size,
      ),
  };
}

export async function branchOf(size: number): Promise<Workload> {
  const folder = bareRepository(scratchFolder());
  const git = (args, input = '') =>
    execFileSync('git', args, { cwd: folder, env: GIT_ENV, input, encoding: 'utf8', maxBuffer: Infinity });
  const files = numbers(size).map(
    (index) => `M 100644 inline ${pathOf(index)}\ndata ${textBefore(index).length}\n${textBefore(index)}\n`,
  );
  git(
    ['fast-import', '--quiet'],
    `commit refs/heads/main\ncommitter Sample <sample@example.com> 0 +0000\ndata 0\n${files.join('')}`,
  );
  const first = git(['rev-parse', 'main']).trim();
  return {
    ...pages(size, folder, { type: 'git', url: { env: 'SITE_URL' }, branch: 'main' }),
    env: { SITE_URL: pathToFileURL(folder).href },
    reset: async () => void git(['update-ref', 'refs/heads/main', first]),
    async changed() {
      const blobs = git(['ls-tree', '-r', 'main']).matchAll(/(\w+)\tpart-\d+\/page-(\d+)/g);
      const ids = [...blobs].sort((a, b) => a[2] - b[2]).map(([, id]) => `${id}\n`);
      return changedAmong(git(['cat-file', '--batch='], ids.join('')).match(/.+/g), size);
    },
  };
}
