import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startCrm } from '../support/crm.ts';
import { createWorld } from '../support/world.ts';

const sample = (name) => readFileSync(`specs/examples/crm/${name}`, 'utf8');

test('the customer list reaches json-server, and undo takes it back', async () => {
  const { contacts } = JSON.parse(sample('db.json'));
  const crm = await startCrm(contacts);
  onTestFinished(crm.close);
  const files = { 'specs/crm.yaml': sample('spec.yaml'), 'specs/examples/crm/customers.csv': sample('customers.csv') };
  const world = await createWorld({ files, env: crm.env });

  const planned = await world.plan();
  expect(planned.operations.map(({ op, key }) => `${op} ${key}`)).toEqual([
    'create mail@garden.example',
    'update hello@cycles.example',
  ]);
  expect(crm.writes()).toEqual([]);

  const applied = await world.cycle();
  expect([applied.code, applied.statuses]).toEqual([0, ['verified', 'verified']]);
  expect(crm.contacts()).toEqual([
    contacts[0],
    { ...contacts[1], name: 'Sample Cycles, Ltd', seats: 40 },
    contacts[2],
    { id: 4, email: 'mail@garden.example', name: 'Sample Garden Centre', postcode: '80331', seats: 5 },
  ]);
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });

  const undone = await world.undo(applied.id);
  expect([undone.code, undone.statuses]).toEqual([0, ['verified', 'verified']]);
  expect(crm.contacts()).toEqual(contacts);
});
