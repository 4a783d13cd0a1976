import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';

const rules = [
  { when: 'op == "update"', tier: 'autonomous' },
  { when: '"name" in changed && op == "update"', tier: 'notify' },
  { when: 'op != "delete" && after.seats > 1000', tier: 'veto', reason: 'too many seats' },
];
const seats = (contact, count) => ({ ...contact, seats: count });
const tiersOf = ({ plans }) => plans.map(({ tier, counts }) => [tier, Object.values(counts).reduce((a, b) => a + b)]);

test('each operation gets the strictest rule that matches, and each tier one plan', async () => {
  const big = { email: 'big@example.com', name: 'Big', seats: 5000 };
  const world = await contactsWorld({
    live: [ADA, BEN],
    wanted: [seats(ADA, 11), { ...BEN, name: 'Benjamin' }, CY, big],
    spec: { tiers: { rules } },
  });
  const proposed = await world.propose();
  expect(tiersOf(proposed)).toEqual([
    ['autonomous', 1],
    ['notify', 1],
    ['confirm', 1],
  ]);
  expect(proposed).toMatchObject({ code: 3, leftOut: [{ key: big.email, cause: 'vetoed', reason: 'too many seats' }] });

  expect((await world.apply()).statuses).toEqual(['verified', 'verified']);
  expect(world.crm.contacts().map(({ email }) => email)).toEqual([ADA.email, BEN.email]);
  expect((await world.run(['propose', '--only-new'])).code).toBe(0);
  expect((await world.log()).lines.filter(({ event }) => event === 'refusal')).toHaveLength(1);
});

test('past the rolling budget a person is asked, and a day later no longer', async () => {
  const world = await contactsWorld({
    live: [ADA, BEN],
    wanted: [seats(ADA, 11), seats(BEN, 3)],
    spec: { tiers: { rules }, limits: { unattended: 3 } },
  });
  expect(tiersOf((await world.cycle()).proposed)).toEqual([['autonomous', 2]]);
  world.want([seats(ADA, 12), seats(BEN, 4)]);
  expect(tiersOf((await world.cycle()).proposed)).toEqual([['confirm', 2]]);
  world.clock.advance('25h');
  world.want([seats(ADA, 13), seats(BEN, 5)]);
  expect(tiersOf(await world.propose())).toEqual([['autonomous', 2]]);
});

test('a delete is never below confirm, and only what allow.delete covers is deleted', async () => {
  const spec = { tiers: { default: 'autonomous' }, allow: { delete: { where: 'before.name == "Ben"' } } };
  const world = await contactsWorld({ live: [ADA, BEN, CY], wanted: [ADA], spec });
  const { code, json } = await world.plan();
  expect(code).toBe(0);
  expect(json.specs[0].plans).toMatchObject([{ tier: 'confirm', operations: [{ op: 'delete', key: BEN.email }] }]);
});

test('rules see counts and totals over the whole plan', async () => {
  const tiers = { default: 'autonomous', rules: [{ when: 'plan.map(o, o.after.seats).sum() > 100', tier: 'confirm' }] };
  const world = await contactsWorld({ live: [], wanted: [seats(ADA, 50), seats(BEN, 50)], spec: { tiers } });
  const tier = async () => (await world.plan()).json.specs[0].plans.map(({ tier }) => tier);
  expect(await tier()).toEqual(['autonomous']);
  world.want([seats(ADA, 50), seats(BEN, 51)]);
  expect(await tier()).toEqual(['confirm']);
});

test.each([
  ['no allow entry', { allow: { update: {} } }, [ADA, BEN, CY], 'not-allowed'],
  ['more deletes than max', { allow: { delete: { max: 0 } } }, [ADA], 'not-allowed'],
  ['more changes than the limit', { limits: { changes: 1 } }, [seats(ADA, 1), seats(BEN, 1)], 'over-limit'],
  [
    'a rule that fails',
    { tiers: { rules: [{ when: 'item.region == "EU"', tier: 'notify' }] } },
    [seats(ADA, 1), BEN],
    'rule-failed',
  ],
  ['empty evidence that would delete', {}, [], 'empty-evidence'],
])('%s proposes nothing, and says why', async (_, spec, wanted, code) => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted, spec });
  expect(await world.propose()).toMatchObject({ code: 3, plans: [], refusals: [{ code }] });
  expect(world.crm.writes()).toEqual([]);
});

test('a request with one vetoed operation is refused whole', async () => {
  const evidence = { customers: { type: 'input', trust: 'agent', schema: { type: 'array' } } };
  const world = await contactsWorld({ live: [ADA, BEN], spec: { evidence, tiers: { rules }, allow: { update: {} } } });
  world.write({ 'request.json': JSON.stringify([seats(ADA, 11), seats(BEN, 5000)]) });
  expect(await world.propose('--input', 'request.json')).toMatchObject({
    code: 3,
    plans: [],
    refusals: [{ code: 'vetoed' }],
  });
  expect((await world.apply()).results).toEqual([]);
  expect(world.crm.writes()).toEqual([]);
});
