import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSettings, readSpec } from '../../runner/config/work-tree.ts';
import { writeFiles } from '../../runner/setup/files.ts';
import { firstSpec } from '../../runner/setup/init/starter.ts';
import { gitIn, sshKey } from '../support/git.ts';
import { commandsOf, keysOf, newcomer, setUp } from './newcomer.ts';

test('an empty repository with no remote, key or git identity reaches a verified write in five commands', async () => {
  const user = newcomer();
  const report = await user.json('init', '--push');
  const [load, ...cycle] = commandsOf(report);
  expect(cycle).toEqual(['writepath propose', 'writepath approve PLAN', 'writepath apply']);
  const loaded = await user.shell(`${load}; echo "$WRITEPATH_PLAN_KEY $WRITEPATH_APPLY_KEY"`);
  const keys = loaded.stdout.trim().split(' ');
  [user.env.WRITEPATH_PLAN_KEY, user.env.WRITEPATH_APPLY_KEY] = keys;

  const [plan] = /\b[0-9a-f]{12}/.exec((await user.writepath('propose')).stdout);
  expect(await user.writepath('approve', plan, '--yes')).toMatchObject({ code: 0 });
  expect(await user.writepath('apply')).toMatchObject({ code: 0, stdout: expect.stringMatching(/verified/i) });
  expect(user.read('out/team/ada.md')).toContain('Ada Example');

  const history = user.git('log', '--all', '-p', '--', '.', ':!*.tgz');
  for (const key of keys) expect(history + JSON.stringify(report)).not.toContain(key);
  expect(
    readdirSync(report.keyFolder).filter(
      (name) => !name.endsWith('.pub') && statSync(join(report.keyFolder, name)).mode & 0o077,
    ),
  ).toEqual([]);
  const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(user.read('specs/starter.yaml'));
  expect(JSON.parse(user.read(join('specs', schema))).properties).toHaveProperty('records');
  expect(await user.json('init', '--push')).toMatchObject({ code: 0, written: [] });
});

test('a second run keeps the keys and what a person edited, and refuses to trust someone else', async () => {
  const user = newcomer();
  const keys = keysOf(await setUp(user, { approver: ['ada'] }));
  const edited = `${user.read('specs/starter.yaml')}# mine\n`;
  user.write('specs/starter.yaml', edited);
  const again = await setUp(user, { approver: ['ada'] });
  expect([again.written, keysOf(again), user.read('specs/starter.yaml')]).toEqual([[], keys, edited]);
  await expect(setUp(user, { approver: ['eve'] })).rejects.toThrow('does not change whom they trust');
});

test('--push commits nothing else, and the remote then keeps ledgers but lets plan branches go', async () => {
  const user = newcomer();
  const remote = join(user.folder, 'remote.git');
  gitIn(user.folder, ['init', '--bare', '--initial-branch=master', remote]);
  user.git('remote', 'add', 'origin', remote);
  user.write('private.txt', 'staged');
  user.git('add', 'private.txt');
  await setUp(user, { push: true });
  expect(gitIn(remote, ['ls-tree', '--name-only', 'HEAD']).split('\n')).toEqual(['.github', 'specs', 'writepath.yaml']);

  user.git('commit', '-m', 'Second');
  user.git('push', 'origin', 'main', 'main:writepath/ledger/a', 'main:writepath/plan/a/1');
  user.git('push', 'origin', ':writepath/plan/a/1');
  for (const refspec of [':writepath/ledger/a', '+main~:writepath/ledger/a', '+main~:main']) {
    expect(() => user.git('push', 'origin', refspec)).toThrow('can only move forward');
  }
});

test("the approver's own SSH key is used, and a terminal is asked for the name", async () => {
  const user = newcomer();
  const key = sshKey(join(user.folder, 'key'));
  user.git('config', 'user.signingKey', join(user.folder, 'key'));
  await setUp(user, {}, async () => 'ada');
  expect(readSettings(user.root).approvers).toEqual([{ login: 'ada', sshKey: key }]);
});

test.each([
  [{ example: '../data' }, 'there is no example'],
  [{ forge: 'gitlab' }, 'there is no forge'],
  [{ forge: 'github' }, 'nobody is named'],
  [{ forge: 'github', approver: ['alice:1'] }, 'no remote'],
  [{ approver: ['a b'] }, 'is not a login'],
  [{ sshKey: 'nowhere' }, 'found no public SSH key'],
])('%j is refused and nothing is written', async (options, message) => {
  const user = newcomer();
  await expect(setUp(user, options)).rejects.toThrow(message);
  expect(readdirSync(user.root)).toEqual(['.git']);
});

test('keys are never put inside the repository, not even through a link', async () => {
  const user = newcomer();
  symlinkSync(user.root, join(user.home, '.config'));
  await expect(setUp(user)).rejects.toThrow('inside this repository');
  expect(readdirSync(user.root)).toEqual(['.git']);
});

test.each(
  readdirSync('specs/examples', { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : [])),
)('the example %s arrives valid, with the files that it names', async (example) => {
  const user = newcomer();
  await writeFiles(user.root, await firstSpec(user.root, example));
  const text = JSON.stringify(readSpec(user.root, `specs/${example}.yaml`).document);
  expect((text.match(/(?<=")specs\/[^"]+/g) ?? []).filter((path) => !user.has(path))).toEqual([]);
});
