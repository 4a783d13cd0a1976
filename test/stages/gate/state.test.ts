import { expect, test } from 'vitest';
import { ADA, BEN } from '../../support/contacts.ts';

import { approved, expectRefusal } from './refused.ts';

// In each test the plan is sound but for one thing, so the named rule alone stands between it and a write.

test.each([
  ['a planned field was edited', 'stale', (crm) => crm.edit(1, { seats: 11 })],
  ['another managed field was edited', 'stale', (crm) => crm.edit(1, { name: 'Ada L.' })],
  ["the spec's condition no longer holds", 'stale', (crm) => crm.edit(1, { invoiced: true })],
  ["the record's key has another id", 'stale', (crm) => crm.add(ADA) && crm.remove(1)],
  ["a create's key exists by now", 'stale', (crm) => crm.add(BEN)],
  ['two records have the key', 'ambiguous', (crm) => crm.add(ADA)],
])('rule 11: %s', async (_, code, change) => {
  const spec = { allow: { create: {}, update: { where: '!item.?invoiced.orValue(false)' } } };
  const world = await approved({ wanted: [{ ...ADA, seats: 20 }, BEN], spec });
  change(world.crm);
  await expectRefusal(world, code);
});

test('rule 11: an edit to an unmanaged field is no staleness, and is kept', async () => {
  const world = await approved();
  world.crm.edit(1, { owner: 'sales' });
  expect((await world.apply()).statuses).toEqual(['verified']);
  expect(world.crm.contacts()).toEqual([{ id: 1, ...ADA, seats: 20, owner: 'sales' }]);
});
