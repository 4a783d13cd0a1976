import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsSpec, contactsWorld } from '../support/contacts.ts';

test('an API that gives evidence of [] or an error under 200 deletes nothing, nor does a header alone', async () => {
  const from = (source) => contactsSpec({ evidence: { customers: source } });
  const api = (get) => from({ type: 'http', baseUrl: { env: 'CRM_URL' }, auth: contactsSpec().target.auth.read, get });
  const files = {
    'specs/empty.yaml': api('/empty'),
    'specs/error.yaml': api('/error'),
    'specs/header.yaml': from({ type: 'csv', path: 'header.csv' }),
    'header.csv': 'email,name,seats\n',
  };
  const world = await contactsWorld({ live: [ADA, BEN, CY], files });
  const answers = { '/empty': [], '/error': { error: 'x' } };
  world.crm.intercept(({ path }, response, next) => (path in answers ? response.json(answers[path]) : next()));
  for (const [spec, code, why] of [
    ['empty', 3, 'empty-evidence'],
    ['error', 1, 'it says: x'],
    ['header', 3, 'empty-evidence'],
  ]) {
    const run = await world.plan(spec);
    expect(run, run.output).toMatchObject({ code, operations: [], output: expect.stringContaining(why) });
  }
  expect(world.crm.writes()).toEqual([]);
});

test('a set in another order, a time in another zone and an added field plan nothing', async () => {
  const fields = { tags: { value: 'row.tags', type: 'set' }, seen: { value: 'row.seen', type: 'datetime' } };
  const stored = { tags: ['vip', 'eu', 'new'], seen: '2026-06-01T11:00-04:00', updated_at: 'now' };
  const wanted = { tags: ['new', 'vip', 'eu'], seen: '2026-06-01T15:00Z' };
  const world = await contactsWorld({
    spec: { timezone: 'Europe/Berlin', fields },
    live: [{ ...ADA, ...stored }],
    wanted: [{ ...ADA, ...wanted }],
  });
  expect(await world.plan()).toMatchObject({ code: 0, operations: [], leftOut: [] });
  world.want([{ ...ADA, ...wanted, seen: '2026-10-25T02:30' }]);
  expect(await world.plan()).toMatchObject({ code: 2, operations: [], output: expect.stringContaining('ambiguous') });
});
