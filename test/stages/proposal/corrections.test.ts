import { expect, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../../support/contacts.ts';
import { forgePlan } from '../../support/forger.ts';

const unattended = { tiers: { default: 'autonomous' } };
const MORE = { ...ADA, seats: 20 };

test("a person's correction is left alone and reported, until the evidence has news", async () => {
  const world = await contactsWorld({ spec: unattended });
  await world.cycle();
  world.crm.edit(1, { seats: 15 });
  expect(await world.propose()).toMatchObject({
    code: 0,
    plans: [],
    leftOut: [{ key: ADA.email, cause: 'corrected' }],
  });
  expect((await world.run(['status'])).stdout).toContain(ADA.email);

  world.want([{ ...MORE, name: 'Ada L.' }]);
  expect((await world.cycle()).outcomes).toMatchObject([{ changed: ['name'] }]);
  expect((await world.propose()).plans).toEqual([]);
  expect(world.crm.contacts()).toMatchObject([{ name: 'Ada L.', seats: 15 }]);

  world.want([{ ...ADA, name: 'Ada L.', seats: 30 }]);
  expect((await world.plan()).json.specs[0].plans).toMatchObject([
    { tier: 'confirm', operations: [{ note: expect.stringContaining('someone changed seats') }] },
  ]);
});

test('a record that a person removed does not come back by itself', async () => {
  const world = await contactsWorld({ wanted: [ADA, BEN], spec: unattended });
  await world.cycle();
  world.crm.remove(2);
  expect(await world.propose()).toMatchObject({ plans: [], leftOut: [{ key: BEN.email, cause: 'corrected' }] });
});

test('a corrected record is never reverted unattended, whatever the planner says', async () => {
  const world = await contactsWorld({ spec: { ...unattended, records: { onCorrection: 'propose' } } });
  const { id } = await world.cycle();
  world.crm.edit(1, { seats: 15 });
  expect((await world.propose()).plans).toMatchObject([{ tier: 'confirm' }]);
  await forgePlan(world, (await world.show(id)).plan, (plan) => (plan.operations[0].before.seats = 15));
  expect((await world.apply()).codes).toEqual(['tier-too-low']);
  expect(world.crm.contacts()).toMatchObject([{ seats: 15 }]);
});

test('a field that our own write cleared is a mismatch, and no correction', async () => {
  const world = await contactsWorld({ wanted: [ADA], live: [] });
  await world.cycle();
  world.crm.intercept((request, _, next) => {
    if (request.method === 'PATCH') request.body.name ??= null;
    next();
  });
  world.want([MORE]);
  const { id, code, outcomes } = await world.cycle();
  expect([code, outcomes]).toMatchObject([4, [{ status: 'mismatch', read: { name: null, seats: 20 } }]]);
  expect(await world.run(['verify', id])).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('name: Ada, read back (null)'),
  });

  expect((await world.cycle()).outcomes).toMatchObject([{ status: 'verified', changed: ['name'] }]);
  expect(world.crm.contacts()).toMatchObject([MORE]);
  world.want([ADA]);
  expect(await world.plan()).toMatchObject({ operations: [{ changed: ['seats'] }], leftOut: [] });
});
