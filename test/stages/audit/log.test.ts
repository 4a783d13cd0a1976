import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generateKeyPair } from '../../../runner/model/signature.ts';
import { ADA, BEN, contactsWorld } from '../../support/contacts.ts';
import { asPlanner, tamperer } from '../../support/forger.ts';
import { KEYS } from '../../support/world.ts';

test('log filters by spec, record, field, approver and time', async () => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [{ ...ADA, seats: 20 }, BEN] });
  await world.cycle();
  world.clock.advance('2d');
  world.want([
    { ...ADA, seats: 20 },
    { ...BEN, name: 'Benjamin' },
  ]);
  await world.approve((await world.propose()).plan, { as: 'bob' });
  await world.apply();
  const keys = async (...args) => (await world.log(...args)).lines.flatMap(({ outcome }) => outcome?.key ?? []);
  expect(await keys('contacts')).toEqual([ADA.email, BEN.email]);
  expect(await keys('--record', 'ADA@example.com')).toEqual([ADA.email]);
  expect(await keys('--field', 'name')).toEqual([BEN.email]);
  expect(await keys('--approver', 'bob')).toEqual([BEN.email]);
  expect(await keys('--since', '1d')).toEqual([BEN.email]);
  expect(await keys('--until', '1d')).toEqual([ADA.email]);
  for (const time of ['lately', '2026-02-31', '2026-04-31T12:00:00Z', '2026-10-31T12:00']) {
    expect((await world.run(['log', '--since', time])).code).toBe(2);
  }
});

test('log reports entries that were changed, removed or forged, and still tells the truth', async () => {
  const world = await contactsWorld();
  const { folder } = (await world.cycle()).proposed.plan;
  const clone = tamperer(world);
  const named = (kind) =>
    `${folder}/${readdirSync(`${clone.folder}/${folder}`).find((name) => name.endsWith(`${kind}.json`))}`;
  const [claim, result] = [named('claim'), named('result')];
  const edited = readFileSync(`${clone.folder}/${result}`, 'utf8').replace('alice', 'bob');
  clone.git('rm', claim);
  clone.commit({ [result]: edited, [`${folder}/apply-000099-result.json`]: edited });
  clone.publish('writepath/ledger/contacts');

  const { code, json } = await world.run(['log', '--json']);
  expect(code).toBe(3);
  expect(json.tampering.map(({ what }) => what).sort()).toEqual(['changed', 'forged', 'removed']);
  expect(json.lines.filter(({ outcome }) => outcome)).toMatchObject([{ approver: 'alice' }]);
});

test('retired keys vouch for history, and for nothing new', async () => {
  const world = await contactsWorld({ spec: { tiers: { default: 'autonomous' }, limits: { unattended: 1 } } });
  const { id } = await world.cycle();
  const [plan, apply] = [generateKeyPair(), generateKeyPair()];
  const retired = ['plan', 'apply'].map((role) => ({
    key: KEYS[role].publicKey,
    role,
    at: world.clock.now().toISOString(),
  }));
  await world.push({
    'writepath.yaml': { ...world.settings, keys: { plan: [plan.publicKey], apply: [apply.publicKey], retired } },
  });
  expect((await world.apply()).code).toBe(2);
  Object.assign(world.env, { WRITEPATH_PLAN_KEY: plan.secretKey, WRITEPATH_APPLY_KEY: apply.secretKey });

  expect((await world.show(id)).state).toBe('verified');
  world.want([{ ...ADA, seats: 30 }]);
  expect((await world.cycle()).proposed.plans).toMatchObject([{ tier: 'confirm' }]);
  expect((await world.log()).tampering).toEqual([]);

  world.clock.ahead = -3_600_000;
  await asPlanner(world, (recorder) => recorder.decide([{ kind: 'digest' }]), { keys: KEYS.apply, role: 'apply' });
  expect((await world.log()).tampering).toMatchObject([{ what: 'forged' }]);
});
