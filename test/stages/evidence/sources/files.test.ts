import { mkdirSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../../../runner/model/canonical.ts';
import { OutageError } from '../../../../runner/model/errors.ts';
import { readSources } from '../../../../runner/stages/evidence/read-sources.ts';
import { commitAt, connect, git, readIn, refusal, scratch } from './scratch.ts';

function repository(files) {
  const root = scratch(files);
  git(root, ['init', '-b', 'main']);
  return root;
}

function clone(origin, ...options) {
  const root = scratch();
  git(root, ['clone', ...options, `file://${origin}`, '.']);
  return root;
}

test('each source is stamped, and the mistakes of all come together', async () => {
  const root = scratch({ a: '[]', b: '[', c: '' });
  const good = { type: 'json', path: 'a', trust: 'human' };
  expect((await readSources(connect(root, { good }))).stamps).toEqual([
    { name: 'good', type: 'json', trust: 'human', digest: sha256('[]'), readAt: '2026-03-31T12:00:00.000Z' },
  ]);
  const bad = connect(root, { good, b: { type: 'json', path: 'b' }, c: { type: 'csv', path: 'c' } });
  await expect(readSources(bad)).rejects.toMatchObject({ mistakes: [{ file: 'b' }, { file: 'c' }] });
});

test.each([
  ['missing.json', /does not exist/],
  ['../outside.json', /out of the repository/],
  ['data/link.json', /out of the repository/],
  ['.git/inner.json', /into .git/],
  ['data/git/inner.json', /into .git/],
  ['data', /not a regular file/],
  ['data/huge.json', /larger than the limit of 64 MiB/],
])('the path %s is refused', async (path, message) => {
  const outer = scratch({ 'outside.json': '[]', 'repo/.git/inner.json': '[]', 'repo/data/huge.json': '' });
  const root = join(outer, 'repo');
  symlinkSync('../../outside.json', join(root, 'data/link.json'));
  symlinkSync('../.git', join(root, 'data/git'));
  truncateSync(join(root, 'data/huge.json'), 65 * 2 ** 20);
  expect(await refusal(readIn(root, { type: 'json', path }))).toMatch(message);
});

test('`maxAge` goes by the last commit, unless the file has changed since', async () => {
  const origin = repository({ 'a.json': '[]' });
  commitAt(origin, '2026-03-20T12:00:00Z', 'Export');
  commitAt(origin, '2026-03-31T11:00:00Z', 'Something else');
  const within = (root, maxAge) => readIn(root, { type: 'json', path: 'a.json', maxAge });
  const fresh = clone(origin);
  expect(await refusal(within(fresh, '10d'))).toMatch('last changed at 2026-03-20T12:00:00.000Z');
  expect((await within(fresh, '11d')).value).toEqual([]);
  await expect(within(clone(origin, '--depth=1'), '10d')).rejects.toThrow(/shallow clone cannot tell/);

  writeFileSync(join(fresh, 'a.json'), '[1]');
  utimesSync(join(fresh, 'a.json'), new Date('2026-03-30'), new Date('2026-03-30'));
  expect((await within(fresh, '2d')).value).toEqual([1n]);
  expect(await refusal(within(fresh, '1d'))).toMatch('last changed at 2026-03-30');
});

describe('git', () => {
  test("lists the commits authored in the window, by the spec's time zone", async () => {
    const root = repository();
    commitAt(root, '2026-03-22T22:59:00Z', 'Before midnight');
    commitAt(root, '2026-03-22T23:00:00Z', 'First');
    commitAt(root, '2020-01-01T00:00:00Z', 'From a wrong clock');
    commitAt(root, '2026-03-24T10:00:00Z', 'Rebased later', '2026-05-01T00:00:00Z');
    commitAt(root, '2026-03-31T22:00:00Z', 'After midnight');
    for (const branch of ['writepath/ledger/x', 'feature']) {
      git(root, ['switch', '-c', branch, 'main']);
      commitAt(root, '2026-03-25T10:00:00Z', branch);
    }
    git(root, ['switch', 'main']);
    expect((await readIn(root, { type: 'git' })).value).toMatchObject([
      { subject: 'First', day: '2026-03-23', email: 'sample@example.com', merge: false },
      { subject: 'Rebased later', at: new Date('2026-03-24T10:00:00Z') },
    ]);
    const all = await readIn(clone(root), { type: 'git', allBranches: true });
    expect(all.value.map(({ subject }) => subject)).toEqual(['First', 'Rebased later', 'feature']);
  });

  test('a shallow clone, or a folder that is no clone, is an incomplete read', async () => {
    const origin = repository({ 'work/file': '' });
    for (const subject of ['One', 'Two']) commitAt(origin, '2026-03-24T10:00:00Z', subject);
    const error = await readIn(clone(origin, '--depth=1'), { type: 'git' }).catch((error) => error);
    expect(error).toBeInstanceOf(OutageError);
    expect(error.fix).toMatch('fetch-depth: 0');
    await expect(readIn(origin, { type: 'git', path: 'work' })).rejects.toThrow('not the top folder of a clone');
  });
});

describe('folder', () => {
  const pages = { type: 'folder', path: 'pages' };

  test('gives exact texts, and no text for other bytes', async () => {
    const image = Buffer.from([0xff, 0]);
    const root = scratch({ 'pages/b/é.md': 'é\r\n', 'pages/a.png': image, 'pages/.DS_Store': '' });
    const { value, placeOf } = await readIn(root, pages);
    expect(value).toEqual([
      { path: 'a.png', size: 2n, sha256: sha256(image) },
      { path: 'b/é.md', size: 4n, sha256: sha256('é\r\n'), text: 'é\r\n' },
    ]);
    expect(placeOf(value[1])).toEqual({ file: 'pages/b/é.md' });
    expect((await readIn(root, { ...pages, extensions: ['.MD'] })).value).toEqual([value[1]]);
  });

  test('splits off front matter', async () => {
    const root = scratch({
      'pages/a': '---\r\nversion: 1.10\r\n---\r\nText',
      'pages/b': 'Text',
      'pages/c': '---\n---\n',
    });
    const { value } = await readIn(root, { ...pages, frontMatter: true });
    expect(value.map(({ meta, body }) => [meta, body])).toEqual([
      [{ version: '1.10' }, 'Text'],
      [{}, 'Text'],
      [{}, ''],
    ]);
    writeFileSync(join(root, 'pages/c'), '---\na: 1\na: 2\n---\n');
    expect(await refusal(readIn(root, { ...pages, frontMatter: true }))).toMatch(/^3: the key `a`/);
  });

  test('a missing folder is not an empty one', async () => {
    expect(await refusal(readIn(scratch(), pages))).toMatch('does not exist');
  });

  test.each([
    ['../../outside.md', /out of the repository/],
    ['..', /not a regular file/],
  ])('a link to %s is refused', async (target, message) => {
    const root = join(scratch({ 'outside.md': 'private', 'repo/pages/a.md': '' }), 'repo');
    symlinkSync(target, join(root, 'pages/link.md'));
    expect(await refusal(readIn(root, pages))).toMatch(message);
  });
});

test('a submodule that was not fetched is an incomplete read of its folder', async () => {
  const root = repository({
    '.gitmodules': '[submodule "a"]\npath = pages/shared\n',
    'pages/a.md': '',
    'other/b.md': '',
  });
  mkdirSync(join(root, 'pages/shared'));
  const within = (path) => readIn(root, { type: 'folder', path });
  await expect(within('pages')).rejects.toThrow('pages/shared is not fetched');
  expect((await within('other')).value).toHaveLength(1);
  writeFileSync(join(root, 'pages/shared/c.md'), '');
  expect((await within('pages')).value).toHaveLength(2);
});
