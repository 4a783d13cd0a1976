import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { doctor } from '../../runner/commands/doctor.ts';
import { startCrm } from '../support/crm.ts';
import { crmSpec, keysOf, newcomer, runtimeOf, setUp } from './newcomer.ts';

const crm = await startCrm([{ email: 'ada@example.com', name: 'Ada' }]);
afterAll(() => crm.close());
beforeEach(() => crm.intercept());

async function prepared() {
  const user = newcomer();
  user.write('specs/crm.yaml', crmSpec('  permission: [{ get: /contacts/1, requires: a seat }]'));
  user.write('data.csv', 'email,name\nada@example.com,Ada Example\n');
  Object.assign(user.env, keysOf(await setUp(user, { push: true })), crm.env);
  return user;
}

async function examine(user) {
  const { exit, json } = await doctor(runtimeOf(user));
  expect(crm.writes()).toEqual([]);
  const checks = (wanted) => json.findings.filter(({ status }) => wanted.includes(status)).map(({ check }) => check);
  return {
    exit,
    bad: checks(['problem', 'outage']),
    unchecked: checks(['unchecked']),
    good: checks(['ok']),
    text: JSON.stringify(json),
  };
}

const asWriter = (answer) => (request, response, next) =>
  request.headers.authorization.endsWith(crm.env.CRM_WRITE_TOKEN) ? answer(request, response, next) : next();

test('a sound set-up passes, and says what plain git cannot show', async () => {
  const found = await examine(await prepared());
  expect(found).toMatchObject({ exit: 0, bad: [], unchecked: ['branch-protection'] });
  expect(found.good).toEqual(expect.arrayContaining(['keys', 'ledger-protection', 'write-access', 'same-records']));
});

test('faults in the clone and the remote are all found in one run', async () => {
  const user = await prepared();
  user.env.WRITEPATH_PLAN_KEY = user.env.WRITEPATH_APPLY_KEY;
  delete user.env.CRM_WRITE_TOKEN;
  rmSync(join(user.git('remote', 'get-url', 'origin'), 'hooks/update'));
  user.write('specs/crm.yaml', `${user.read('specs/crm.yaml')}onStale: skip\n`);
  user.write('.github/workflows/writepath-plan.yml', 'name: old');
  const found = await examine(user);
  expect([found.exit, [...new Set(found.bad)]]).toEqual([
    2,
    ['workflows', 'keys', 'settings', 'ledger-protection', 'secrets'],
  ]);
  expect(found.text).not.toContain(user.env.WRITEPATH_APPLY_KEY);
});

test('a write identity that lacks its permission and sees other records is found', async () => {
  const user = await prepared();
  crm.intercept(
    asWriter(({ path }, response) => (path === '/contacts' ? response.json([]) : response.status(403).json({}))),
  );
  expect(await examine(user)).toMatchObject({ exit: 2, bad: ['write-access', 'same-records'] });
});

test('a remote and a target that fail are outages, and neither hides the other', async () => {
  const user = await prepared();
  user.git('remote', 'set-url', 'origin', join(user.folder, 'gone.git'));
  crm.intercept((_, response) => response.status(401).json({}));
  expect(await examine(user)).toMatchObject({ exit: 1, bad: ['forge', 'read-access'] });
});

test('without settings it says to run init', async () => {
  expect(await examine(newcomer())).toMatchObject({
    exit: 2,
    bad: ['settings'],
    text: expect.stringContaining('writepath init'),
  });
});
