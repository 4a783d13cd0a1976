import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startHubspot } from '../support/hubspot.ts';
import { workbook, sheet as worksheet } from '../support/workbook.ts';
import { createWorld } from '../support/world.ts';

const sample = (name) => readFileSync(`specs/examples/hubspot/${name}`, 'utf8');
const sheetOf = (emails) =>
  ['Email,First name,Last name,Company,Phone', ...emails.map((email) => `${email},A,B,C,`)].join('\n');

async function setUp(contacts, sheet = sample('contacts.csv')) {
  const hubspot = await startHubspot(contacts);
  onTestFinished(hubspot.close);
  const files = { 'specs/hubspot.yaml': sample('spec.yaml'), 'specs/examples/hubspot/contacts.csv': sheet };
  return { hubspot, world: await createWorld({ files, env: hubspot.env }) };
}

test('the sheet reaches HubSpot, and undo takes it back', async () => {
  const owner = {
    email: 'owner@cycles.example',
    firstname: 'Sample',
    lastname: 'Owner',
    company: 'Sample Cycles',
    phone: '+1 202 555 0199',
    lifecyclestage: 'evangelist',
    jobtitle: 'Founder',
  };
  const stranger = { email: 'desk@library.example' };
  const { hubspot, world } = await setUp([owner, stranger]);

  const applied = await world.cycle();
  expect([applied.code, applied.statuses]).toEqual([0, Array(4).fill('verified')]);
  expect(hubspot.contacts()).toHaveLength(5);
  expect(hubspot.contacts().slice(0, 3)).toEqual([
    { ...owner, company: 'Sample Cycles, Ltd', phone: '' },
    stranger,
    {
      email: 'buyer@bakery.example',
      firstname: 'Sample',
      lastname: 'Buyer',
      company: 'Sample Bakery',
      phone: '+1 202 555 0101',
      lifecyclestage: 'customer',
    },
  ]);
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });

  const undone = await world.undo(applied.id);
  expect([undone.code, undone.statuses]).toEqual([0, Array(4).fill('verified')]);
  expect(hubspot.contacts()).toEqual([owner, stranger]);
});

test('of 250 contacts in batches, the one that HubSpot refuses fails alone', async () => {
  const emails = Array.from({ length: 250 }, (_, n) => (n === 200 ? 'p300@nowhere' : `p${n + 100}@example.com`));
  const { hubspot, world } = await setUp([], sheetOf(emails));

  const applied = await world.cycle();
  expect(applied.code).toBe(4);
  expect(applied.outcomes.filter(({ status }) => status !== 'verified')).toMatchObject([
    { key: 'p300@nowhere', status: 'failed', reason: expect.stringContaining('Property values were not valid: email') },
  ]);
  expect(hubspot.contacts()).toHaveLength(249);
  expect(hubspot.writes().length).toBeLessThan(10);
  expect((await world.plan()).operations.map(({ key }) => key)).toEqual(['p300@nowhere']);
});

test('a token for another account writes nothing', async () => {
  const { hubspot, world } = await setUp([]);
  world.env.HUBSPOT_ACCOUNT_ID = '654321';
  const applied = await world.cycle();
  expect(applied.code).toBe(3);
  expect(applied.output).toContain('needs a token for the account');
  expect(hubspot.writes()).toEqual([]);
});

test("the spec's line for a workbook works too", async () => {
  const { hubspot, world } = await setUp([]);
  const [, source] = /For a workbook: (.*)/.exec(sample('spec.yaml'));
  const rows = sheetOf(['ada@example.com'])
    .split('\n')
    .map((line) => line.split(','));
  await world.push({
    'specs/hubspot.yaml': sample('spec.yaml').replace(/sheet: .*/, `sheet: ${source}`),
    'contacts.xlsx': workbook({ Contacts: worksheet(rows) }),
  });
  expect(await world.cycle()).toMatchObject({ code: 0, statuses: ['verified'] });
  expect(hubspot.contacts()).toMatchObject([{ email: 'ada@example.com', firstname: 'A', company: 'C' }]);
});
