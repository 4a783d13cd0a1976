import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { adapters } from '../../../adapters/index.ts';
import { connectionFor, send } from '../../support/drive-adapter.ts';
import { GIT_ENV, scratchFolder as newFolder } from '../../support/git.ts';

export function scratchFolder() {
  const folder = newFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeTree(top, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), content);
  }
}

export function readTree(top) {
  const files = readdirSync(top, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(top, join(entry.parentPath, entry.name)));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(top, path), 'utf8')]));
}

/** A bare repository, and the means to change and read one branch as another user would. */
export function bareRepository(branch = 'pages') {
  const url = join(scratchFolder(), 'site.git');
  const git = (args, input?) => execFileSync('git', ['--git-dir', url, ...args], { env: GIT_ENV, input }).toString();
  git(['init', '--quiet', '--bare', '--template=']);
  const tip = () => git(['for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`]).trim();
  const paths = () => (tip() ? git(['ls-tree', '-r', '-z', '--name-only', branch]).split('\0').slice(0, -1) : []);
  return {
    url,
    git,
    tip,
    files: () => Object.fromEntries(paths().map((path) => [path, git(['cat-file', 'blob', `${branch}:${path}`])])),
    commit(files, mode = '100644') {
      const head = `commit refs/heads/${branch}\ncommitter Sample <sample@example.com> 1 +0000\ndata 4\nEdit\n`;
      const parts = Object.entries(files).flatMap(([path, content]) => [
        `M ${mode} inline ${path}\ndata ${Buffer.byteLength(content)}\n`,
        content,
      ]);
      const from = tip() && `from ${tip()}\n`;
      git(['fast-import', '--quiet'], Buffer.concat([head, from, ...parts].map((part) => Buffer.from(part))));
    },
    hook(name, script) {
      mkdirSync(join(url, 'hooks'), { recursive: true });
      writeFileSync(join(url, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
  };
}

function documentFor(target, { records = {}, allow = { delete: {} } } = {}) {
  const fields = { path: 'row.path', content: { value: 'row.content', type: 'text' } };
  return { records: { from: 'rows', key: ['path'], fields, ...records }, target, allow };
}

export const specFor = (target, parts?) => connectionFor(documentFor(target, parts), {}).spec;

function operation(op, path, before, content) {
  const token = randomUUID().replaceAll('-', '');
  return { op, key: path, token, values: { path, content }, changes: op === 'delete' ? {} : { content }, before };
}
export const create = (path, content) => operation('create', path, undefined, content);
export const update = (path, before, content) => operation('update', path, before, content);
export const remove = (path, before) => operation('delete', path, before, before);

/** Calls an adapter's two halves as the stages do. */
export function connect(config, { root = scratchFolder(), env = {}, allow = undefined } = {}) {
  const connection = connectionFor(documentFor(config, { allow }), { ...GIT_ENV, ...env }, { root });
  async function using(half, action) {
    const opened = await adapters[config.type][half](connection);
    try {
      return await action(opened);
    } finally {
      await opened.close();
    }
  }
  const byPath = (items) => Object.fromEntries(items.map(({ id, item }) => [id, item.content]));
  return {
    list: (...paths) => using('reader', (reader) => reader.list(paths.map((path) => ({ path })))).then(byPath),
    read: (...paths) => using('reader', (reader) => reader.read(paths.map((path) => create(path, '')))).then(byPath),
    permission: (...writes) => using('writer', (writer) => writer.checkPermission(writes)),
    /** The answers in the order of the writes. `wave` overrides the gate's side of the exchange. */
    write: (writes, wave = {}) => using('writer', (writer) => send(writer, writes, { stillHolds, ...wave })),
  };
}

const stillHolds = (write, found) => found[0]?.item.content === write.before;

export const statuses = (answers) => answers.map((answer) => answer?.status);
