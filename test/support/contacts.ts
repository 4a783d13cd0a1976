import { onTestFinished } from 'vitest';
import { CRM_TARGET, startCrm } from './crm.ts';
import { createWorld } from './world.ts';

export const ADA = { email: 'ada@example.com', name: 'Ada', seats: 10 };
export const BEN = { email: 'ben@example.com', name: 'Ben', seats: 2 };
export const CY = { email: 'cy@example.com', name: 'Cy', seats: 3 };

/** A spec that keeps the CRM in step with a JSON file. `fields` and `records` are merged in, other keys replace. */
export function contactsSpec({ fields = {}, records = {}, target = {}, ...rest } = {}) {
  return {
    version: 1,
    description: 'Keep the contacts in step.',
    evidence: { customers: { type: 'json', path: 'customers.json' } },
    records: {
      from: 'customers',
      key: ['email'],
      fields: {
        email: { value: 'row.email', ignoreCase: true },
        name: 'row.name',
        seats: { value: 'row.seats', type: 'integer' },
        ...fields,
      },
      ...records,
    },
    target: { ...CRM_TARGET, ...target },
    allow: { create: {}, update: {}, delete: {} },
    verify: { within: '300ms' },
    ...rest,
  };
}

/** A world with a CRM that holds `live`, and the spec `contacts` whose evidence is `wanted`. */
export async function contactsWorld({
  live = [ADA],
  wanted = [{ ...ADA, seats: 20 }],
  spec = {},
  files = {},
  env = {},
  ...options
} = {}) {
  const crm = await startCrm(live);
  onTestFinished(() => crm.close());
  const world = await createWorld({
    files: { 'specs/contacts.yaml': contactsSpec(spec), 'customers.json': JSON.stringify(wanted), ...files },
    env: { ...crm.env, ...env },
    ...options,
  });
  return Object.assign(world, { crm, want: (rows) => world.write({ 'customers.json': JSON.stringify(rows) }) });
}
