import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError, OutageError } from '../../../runner/model/errors.ts';
import { gitIn } from '../../support/git.ts';
import { hook, workbench } from './workbench.ts';

test('any path and any bytes come back as they were written', async () => {
  const { repository, commit, first } = await workbench();
  const paths = [
    'a b/"c"\\d',
    'line\nbreak',
    'tab\there\r',
    '-rf',
    ':(glob)*',
    'größe/日本',
    '__proto__',
    'x*/y',
    'xx/y',
  ];
  const files = Object.fromEntries(paths.map((path) => [path, Buffer.from(`${path}\r\n\0done\n`)]));
  Object.assign(files, { empty: Buffer.alloc(0), large: randomBytes(1_000_000), 'README.md/below': Buffer.from('x') });
  const id = await commit(first, files);
  const read = await Promise.all(Object.keys(files).map((path) => repository.read(`${id}:${path}`)));
  expect(Object.values(files).map((content, index) => content.equals(read[index]))).not.toContain(false);
  expect((await repository.list(id, '')).map(({ path }) => path).sort()).toEqual(Object.keys(files).sort());
  expect(await repository.list(id, 'x*')).toMatchObject([{ path: 'x*/y', mode: '100644' }]);
  expect(await repository.diff(first, id, 'x*')).toMatchObject([{ path: 'x*/y', status: 'added' }]);
  expect(await repository.diff(first, id)).toContainEqual(
    expect.objectContaining({ path: 'README.md', status: 'deleted' }),
  );
  expect((await repository.history(first, id))[0].changes).toHaveLength(Object.keys(files).length + 1);
  for (const name of [`${id}:none`, `${id}:no\nne`, `${id}:xx`, `${id}:../outside`, id]) {
    expect(await repository.read(name)).toBeUndefined();
  }
  expect(await repository.objectId(id, 'xx')).toMatch(/^[0-9a-f]{40}$/);
});

test.each(['../up', '.git/config', 'a/.GIT/b', '/root', 'a//b'])('the path %s is refused', async (path) => {
  const { commit, first } = await workbench();
  await expect(commit(first, { [path]: 'x' })).rejects.toThrow('cannot hold the path');
});

test('history follows every parent or only the first, and a merge hides nothing', async () => {
  const { repository, person, first } = await workbench();
  const added = person.push({ 'plans/a': '1' }, 'side');
  person.git('rm', 'plans/a');
  person.commit({});
  const removed = person.publish('side');
  const other = person.push({ other: '1' });
  const merge = person.land('side', 'merge');
  await repository.fetch();
  const ids = async (...args) => (await repository.history(...args)).map(({ id }) => id);
  expect(await ids(first, merge, { folder: 'plans' })).toEqual([added, removed]);
  expect(await ids(undefined, merge, { firstParent: true })).toEqual([first, other, merge]);
  expect(await ids(first, merge, { folder: 'plans', firstParent: true })).toEqual([]);
  expect(await ids(merge, first)).toEqual([]);
  expect(await repository.parents(merge)).toEqual([other, removed]);
  expect(await repository.branchChanges(other, added)).toMatchObject([{ path: 'plans/a' }]);
  expect(await repository.branchChanges(other, 'f'.repeat(40))).toEqual([]);
  expect([await repository.isAncestor(added, merge), await repository.isAncestor(added, other)]).toEqual([true, false]);
});

test('a long line of commits reads like a short one, and a file in place of a folder holds nothing', async () => {
  const { repository, first, commit } = await workbench();
  const ids = [first];
  for (let index = 0; index < 30; index++) ids.push(await commit(ids.at(-1), { [`plans/${index}`]: 'Sample' }));
  const long = await repository.history(first, ids[30], { folder: 'plans' });
  expect(long.map(({ id }) => id)).toEqual(ids.slice(1));
  expect(await repository.history(ids[27], ids[30], { folder: 'plans' })).toEqual(long.slice(-3));
  expect(await repository.isAncestor(first, ids[30])).toBe(true);
  expect(await repository.isAncestor(ids[30], ids[2])).toBe(false);
  expect(await repository.list(ids[30], 'plans/7')).toEqual([]);
});

test('an id from a plan is never an option or an expression', async () => {
  const { repository, folder, first } = await workbench();
  const file = join(folder, 'written');
  for (const id of [`--output=${file}`, 'HEAD', first.slice(0, 12), `${first}^{commit}`, `${first}\n`, '']) {
    expect(await repository.isAncestor(id, first)).toBe(false);
    const calls = [repository.history(id, first), repository.diff(id, first), repository.list(id, 'plans')];
    calls.push(repository.branchChanges(first, id), repository.push({ side: id }), repository.parents(id));
    for (const { reason } of await Promise.allSettled(calls)) expect(reason).toBeInstanceOf(OutageError);
  }
  expect(await repository.isAncestor('f'.repeat(40), first)).toBe(false);
  expect(existsSync(file)).toBe(false);
});

test("the user's settings, hooks, replace refs and grafts change nothing, and their work is left alone", async () => {
  const { repository: plain, commit, person, first, clone, open, remote } = await workbench();
  const second = person.push({ 'README.md': 'Changed\n' });
  const root = clone('odd');
  const git = (...args) => gitIn(root, args);
  writeFileSync(join(root, 'staged'), 'Mine');
  git('add', 'staged');
  git('tag', '-a', '-m', 'Mine', 'mine');
  git('replace', git('rev-parse', 'HEAD:README.md'), git('rev-parse', ':staged'));
  const settings = [
    'core.autocrlf',
    'commit.gpgSign',
    'push.gpgSign',
    'push.followTags',
    'core.ignoreCase',
    'fetch.pruneTags',
  ];
  for (const key of settings) git('config', key, 'true');
  mkdirSync(join(root, '.git/info'));
  writeFileSync(join(root, '.git/info/grafts'), `${second}\n`);
  for (const name of ['pre-push', 'reference-transaction']) hook(join(root, '.git'), name, 'exit 1');
  const local = () => [
    readFileSync(join(root, '.git/index')),
    git('for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads', 'refs/tags', 'refs/writepath'),
  ];
  const before = local();

  mkdirSync(join(root, 'below'));
  const odd = await open(join(root, 'below'), { GIT_DIR: remote, GIT_LITERAL_PATHSPECS: '1' });
  const third = person.push({ 'more/file': '1' });
  expect([odd.root, (await odd.fetch()).main]).toEqual([root, third]);
  expect(String(await odd.read(`${second}:README.md`))).toBe('Changed\n');
  expect(await odd.history(undefined, third)).toHaveLength(3);
  expect(await odd.list(third, 'more')).toHaveLength(1);
  await plain.fetch();
  const files = { 'readme.md': 'a\r\nb\r\n' };
  const id = await odd.commit({ parent: second, message: 'Sample', files, at: new Date('2027-01-04T10:00:00Z') });
  expect(id).toBe(await commit(second, files));
  expect(await odd.push({ 'writepath/ledger/a': id })).toEqual({ status: 'pushed' });
  expect(await odd.isAncestor(first, id)).toBe(true);
  expect(gitIn(remote, ['tag'])).toBe('');
  expect(local()).toEqual(before);
});

test('a folder outside any repository, and a repository with no remote, say so', async () => {
  const { open, folder, person } = await workbench();
  await expect(open(folder, { GIT_CEILING_DIRECTORIES: join(folder, '..') })).rejects.toBeInstanceOf(InputError);
  person.git('remote', 'remove', 'origin');
  const alone = await open(person.folder);
  expect(await alone.knownTips()).toBeUndefined();
  await expect(alone.fetch()).rejects.toThrow('no remote "origin"');
});
