import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';

const brief = ({ operations }) => operations.map(({ op, key, changed }) => [op, key, ...changed].join(' '));

test('an absent field is left alone, and null clears it', async () => {
  const live = [ADA, BEN].map((contact) => ({ ...contact, phone: '0123' }));
  const world = await contactsWorld({
    live,
    wanted: [ADA, { ...BEN, phone: null }],
    spec: { fields: { phone: 'row.phone' } },
  });
  expect((await world.cycle()).outcomes).toMatchObject([
    { key: BEN.email, changed: ['phone'], read: { phone: null }, status: 'verified' },
  ]);
  expect(world.crm.contacts().map(({ phone }) => phone)).toEqual(['0123', null]);
});

test('a misspelt column is an error and not an empty value', async () => {
  const world = await contactsWorld({ spec: { fields: { name: 'row.nmae' }, records: { onBadRow: 'skip' } } });
  expect(await world.run(['plan'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no column `nmae`[\s\S]*did you mean `name`/),
  });
});

test('a row that `where` leaves out is never deleted, nor is a record out of scope', async () => {
  const spec = { records: { where: 'row.name != "Ben"', scope: 'item.name != "Cy"' } };
  const world = await contactsWorld({ live: [ADA, BEN, CY], wanted: [ADA, { ...BEN, seats: 99 }], spec });
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });
});

test('bad rows are all named with their lines; skipped, they turn into no delete', async () => {
  const evidence = { customers: { type: 'csv', path: 'customers.csv' } };
  const files = { 'customers.csv': 'email,name,seats\nada@example.com,Ada,many\n,Nobody,1\ncy@example.com,Cy,3\n' };
  const strict = await contactsWorld({ live: [ADA, BEN], files, spec: { evidence } });
  const refused = await strict.run(['plan']);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/customers.csv:2: seats[\s\S]*customers.csv:3: the key/),
  });

  const lenient = await contactsWorld({ live: [ADA, BEN], files, spec: { evidence, records: { onBadRow: 'skip' } } });
  const planned = await lenient.plan();
  expect(brief(planned)).toEqual(['create cy@example.com email name seats']);
  expect(planned.leftOut.map(({ cause }) => cause)).toEqual(['bad-row', 'bad-row']);
});

test('repeated rows must agree, and a key that two live records share is left out', async () => {
  const world = await contactsWorld({ live: [ADA, ADA], wanted: [{ ...ADA, seats: 1 }, BEN, BEN] });
  expect(await world.plan()).toMatchObject({
    code: 3,
    operations: [{ key: BEN.email }],
    leftOut: [{ key: ADA.email, cause: 'ambiguous' }],
  });
  world.want([BEN, { ...BEN, seats: 7 }]);
  expect(await world.run(['plan'])).toMatchObject({ code: 2, stderr: expect.stringContaining('with other values') });
});

test('fields can be computed from before, set on create only, managed on a condition, or shown as context', async () => {
  const fields = {
    seats: { value: 'before == null ? row.seats : before.seats + 1', type: 'integer', when: 'row.name != "Cy"' },
    name: { value: 'row.name + "!"', createOnly: true },
    plan: { value: '"gold"', context: true },
  };
  const world = await contactsWorld({ live: [ADA, CY], wanted: [ADA, BEN, CY], spec: { fields } });
  expect((await world.plan()).operations).toMatchObject([
    { op: 'create', after: { name: 'Ben!', seats: 2 }, context: { plan: 'gold' } },
    { op: 'update', after: { name: 'Ada', seats: 11 }, changed: ['seats'] },
  ]);
  await world.cycle();
  expect(world.crm.writes().map(({ body }) => body)).toEqual([{ ...BEN, name: 'Ben!' }, { seats: 11 }]);
});

test('with onlyOurs, only a record that this spec created is deleted', async () => {
  const world = await contactsWorld({
    live: [CY],
    wanted: [ADA, BEN],
    spec: { allow: { create: {}, delete: { onlyOurs: true } } },
  });
  await world.cycle();
  world.want([ADA]);
  expect(brief(await world.plan())).toEqual(['delete ben@example.com']);
});

test("one spec's trouble does not stop another, and the highest exit code counts", async () => {
  const world = await contactsWorld({ files: { 'specs/broken.yaml': 'version: 1\nevidence: 5\n' } });
  const proposed = await world.propose();
  expect(proposed).toMatchObject({
    code: 2,
    plans: [{ state: 'pending' }],
    stderr: expect.stringContaining('specs/broken.yaml'),
  });
});

test('a spec that is not pushed yet is not proposed', async () => {
  const world = await contactsWorld();
  world.write({ 'specs/contacts.yaml': world.git('show', 'HEAD:specs/contacts.yaml').replace('300ms', '400ms') });
  expect(await world.propose()).toMatchObject({ code: 2, plans: [], stderr: expect.stringContaining('differs') });
});

test('a create beside a namesake outside the scope needs a person, and one that lands outside it is a mismatch', async () => {
  const world = await contactsWorld({
    wanted: [ADA],
    spec: { records: { scope: 'item.seats < 8' }, tiers: { default: 'autonomous' } },
  });
  const { proposed, outcomes, id } = await world.cycle();
  expect(proposed.plans).toMatchObject([{ tier: 'confirm' }]);
  expect(outcomes).toMatchObject([{ status: 'mismatch', reason: expect.stringContaining('scope') }]);
  await world.run(['verify', id, '--dismiss', 'removed by hand']);
  expect((await world.show(id)).state).toBe('partial');
});
