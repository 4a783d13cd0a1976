import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';

const values = (crm) =>
  crm
    .contacts()
    .map(({ id, ...rest }) => rest)
    .sort((a, b) => a.email.localeCompare(b.email));

test('undo restores updates, creates and deletes, and the next run does not redo them', async () => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [{ ...ADA, seats: 20 }, CY] });
  const undone = await world.undo((await world.cycle()).id);
  expect(undone).toMatchObject({ code: 0, statuses: ['verified', 'verified', 'verified'] });
  expect(undone.proposed.leftOut).toMatchObject([
    { key: BEN.email, reason: expect.stringContaining('without its id') },
  ]);
  expect(values(world.crm)).toEqual([ADA, BEN]);
  expect((await world.propose()).plans).toEqual([]);
});

test('undo of a value that has changed since is a conflict', async () => {
  const world = await contactsWorld();
  const { id } = await world.cycle();
  world.crm.edit(1, { seats: 30 });
  expect(await world.offer(['undo', id])).toMatchObject({
    code: 3,
    plans: [],
    leftOut: [{ reason: expect.stringContaining('conflict') }],
  });
  expect(world.crm.writes()).toHaveLength(1);
});

test('undo names what the spec does not let it restore', async () => {
  const world = await contactsWorld({
    wanted: [{ ...ADA, seats: 20 }, BEN],
    spec: { allow: { create: {}, update: {} } },
  });
  const undone = await world.undo((await world.cycle()).id);
  expect(undone.proposed.leftOut).toMatchObject([
    { key: BEN.email, cause: 'cannot-undo', reason: 'the spec has no allow.delete' },
  ]);
  expect(values(world.crm)).toEqual([ADA, BEN]);
});
