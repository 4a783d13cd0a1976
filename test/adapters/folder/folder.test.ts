import { chmodSync, existsSync, linkSync, mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../../../adapters/folder/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { OutageError } from '../../../runner/model/errors.ts';
import {
  connect,
  create,
  readTree,
  remove,
  scratchFolder,
  specFor,
  statuses,
  update,
  writeTree,
} from '../files/support.ts';

function repository(files, path = 'site') {
  const root = scratchFolder();
  writeTree(root, files);
  return { root, ...connect({ type: 'folder', path }, { root }) };
}

test('a relative folder has one address in every clone', () => {
  const address = (path) =>
    folder.resolve({ type: 'folder', path }, new Environment({ SITE: '/srv/www' }), 'read').address;
  expect(['site', './site/', 'a/../site'].map(address)).toEqual(['site/', 'site/', 'site/']);
  expect(address({ env: 'SITE' })).toBe('/srv/www/');
});

test.each(['specs/out', './plans', '.github', 'a/../runner', '/srv/site/.git/hooks', '~/site', ''])(
  'the folder %j is a mistake in the spec',
  (path) => {
    const config = { type: 'folder', path };
    expect(folder.check(config, specFor(config))).toMatchObject([{ path: ['target', 'path'] }]);
  },
);

test.each(['.', '..', '../specs', '/srv/plans', 'out/team'])('the folder %j is no mistake', (path) => {
  const config = { type: 'folder', path };
  expect(folder.check(config, specFor(config))).toEqual([]);
});

test("the runner's own files are invisible and untouchable, however the folder is named", async () => {
  const top = scratchFolder();
  const own = { 'repo/writepath.yaml': 'S', 'repo/specs/a.yaml': 'S', 'repo/.git/config': 'S', 'repo/README.md': 'R' };
  writeTree(top, own);
  const root = join(top, 'repo');
  const alias = join(scratchFolder(), 'alias');
  symlinkSync(root, alias);
  for (const [path, prefix] of [
    ['.', ''],
    ['..', 'repo/'],
    [alias, ''],
  ]) {
    const place = connect({ type: 'folder', path }, { root });
    expect(await place.list()).toEqual({ [`${prefix}README.md`]: 'R' });
    expect(await place.read(`${prefix}writepath.yaml`)).toEqual({});
    await expect(place.list(`${prefix}specs/b.yaml`)).rejects.toThrow('is protected');
    const writes = [update(`${prefix}writepath.yaml`, 'S', 'x'), remove(`${prefix}specs/a.yaml`, 'S')];
    expect(statuses(await place.write(writes))).toEqual(['failed', 'failed']);
  }
  expect(readTree(top)).toEqual(own);
});

test('a folder that is a link to the specs is refused', async () => {
  const { root, list } = repository({ 'specs/a.yaml': 'S' });
  symlinkSync('specs', join(root, 'site'));
  await expect(list('b.yaml')).rejects.toThrow('the folder site is protected');
});

test('a missing folder is empty inside the repository, and an outage outside it', async () => {
  const { root, list, permission } = repository({});
  expect(await list('a.md')).toEqual({});
  expect(await permission(create('a.md', 'A'))).toEqual({ granted: true });
  expect(existsSync(join(root, 'site'))).toBe(false);
  const unmounted = connect({ type: 'folder', path: join(scratchFolder(), 'volume') });
  await expect(unmounted.list('a.md')).rejects.toThrow(OutageError);
  await expect(unmounted.read('a.md')).rejects.toThrow('there is no folder');
});

test('a folder that is really a file is refused', async () => {
  await expect(repository({ site: 'a file' }).list('a.md')).rejects.toThrow('site is not a folder');
});

test('a name that is not UTF-8 does not disturb the plan', async () => {
  const { root, list } = repository({ 'site/a.md': 'A' });
  try {
    writeFileSync(Buffer.concat([Buffer.from(`${root}/site/`), Buffer.from([0xe9])]), 'x');
  } catch (error) {
    expect(error.code).toBe('EILSEQ'); // macOS cannot hold such a name
  }
  expect(await list()).toEqual({ 'a.md': 'A' });
});

test('an update keeps the mode, and does not write through a hard link', async () => {
  const { root, write } = repository({ 'site/run.sh': 'old' });
  chmodSync(join(root, 'site/run.sh'), 0o750);
  linkSync(join(root, 'site/run.sh'), join(root, 'elsewhere'));
  await write([update('run.sh', 'old', 'new')]);
  expect(statSync(join(root, 'site/run.sh')).mode & 0o777).toBe(0o750);
  expect(readTree(root)).toEqual({ 'site/run.sh': 'new', elsewhere: 'old' });
});

test('a create loses to a file that appears after its last check, and leaves no draft', async () => {
  const { root, write } = repository({});
  let checks = 0;
  const stillHolds = () => {
    if (++checks === 2) writeTree(root, { 'site/a.md': 'theirs' });
    return true;
  };
  const answers = await write([create('a.md', 'ours')], { stillHolds });
  expect(answers).toEqual([{ status: 'failed', reason: expect.stringContaining('EEXIST') }]);
  expect(readTree(root)).toEqual({ 'site/a.md': 'theirs' });
});

test('a folder that turns into a link during the write is noticed', async () => {
  const { root, write } = repository({ 'site/d/a.md': 'A', 'private/a.md': 'A' });
  const stillHolds = () => {
    queueMicrotask(() => {
      renameSync(join(root, 'site/d'), join(root, 'site/moved'));
      symlinkSync('../private', join(root, 'site/d'));
    });
    return true;
  };
  expect(statuses(await write([update('d/a.md', 'A', 'new')], { stillHolds }))).toEqual(['stale']);
  expect(readTree(join(root, 'private'))).toEqual({ 'a.md': 'A' });
});

test('each deleted file is kept in a private quarantine, which holds no records', async () => {
  const { root, write, list } = repository({ 'site/d/a.md': 'first' });
  const [first, second] = [remove('d/a.md', 'first'), remove('d/a.md', 'second')];
  await write([first]);
  await write([create('d/a.md', 'second')]);
  await write([second]);
  const quarantine = join(root, 'site/.writepath-quarantine');
  expect(readTree(quarantine)).toEqual({
    '.gitignore': '*\n',
    [`${first.token}/d/a.md`]: 'first',
    [`${second.token}/d/a.md`]: 'second',
  });
  expect(statSync(quarantine).mode & 0o777).toBe(0o700);
  expect(await list()).toEqual({});
});

test('a quarantine that is a link takes nothing', async () => {
  const { root, write } = repository({ 'site/a.md': 'A' });
  mkdirSync(join(root, 'specs'));
  symlinkSync('../specs', join(root, 'site/.writepath-quarantine'));
  expect(statuses(await write([remove('a.md', 'A')]))).toEqual(['failed']);
  expect(readTree(root)).toEqual({ 'site/a.md': 'A' });
});
