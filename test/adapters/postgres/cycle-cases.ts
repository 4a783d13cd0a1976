import { expect, it } from 'vitest';
import { createWorld } from '../../support/world.ts';
import type { Database } from './database.ts';
import { auth } from './table.ts';

const spec = (fields: object) => ({
  version: 1,
  evidence: { customers: { type: 'csv', path: 'customers.csv' } },
  records: {
    from: 'customers',
    key: ['email'],
    fields: { email: { value: 'row.email', ignoreCase: true }, ...fields },
  },
  target: { type: 'postgres', auth, table: 'public.contacts' },
  allow: { create: {}, update: {}, delete: { where: 'before.email.endsWith("@trial.example")' } },
});

/** Through the command line. Run against PGlite and against a real server. */
export function cycleCases(database: () => Database) {
  async function worldWith(table: string, fields: object, csv: string) {
    const { url, sql } = database();
    await sql(`drop table if exists contacts; create table contacts ${table}`);
    const files = { 'specs/contacts.yaml': spec(fields), 'customers.csv': csv };
    return createWorld({ files, env: { DB_READ_URL: url, DB_WRITE_URL: url } });
  }

  it('keeps a table without a primary key in step, by a key in any case', async () => {
    const world = await worldWith(
      `(email text, seats bigint, seen timestamptz);
       insert into contacts values ('Ann@example.com', 1), ('old@trial.example', 1), ('kept@example.com', 1), (null, 1)`,
      { seats: { value: 'row.seats', type: 'integer' }, seen: { value: 'row.seen', type: 'datetime' } },
      'email,seats,seen\nann@example.com,9007199254740993,2026-03-01T11:00:00.000001-04:00\nnew@example.com,2,\n',
    );
    expect(await world.cycle()).toMatchObject({ code: 0, statuses: ['verified', 'verified', 'verified'] });
    const rows =
      "select email, seats, seen = '2026-03-01T15:00:00.000001Z' as seen from contacts order by lower(email)";
    expect(await database().sql(rows)).toEqual([
      { email: 'Ann@example.com', seats: '9007199254740993', seen: true },
      { email: 'kept@example.com', seats: '1', seen: null },
      { email: 'new@example.com', seats: '2', seen: null },
      { email: null, seats: '1', seen: null },
    ]);
    expect(await world.plan()).toMatchObject({ code: 0, operations: [] });
  });

  it('calls a value that the server rounds a mismatch', async () => {
    const fields = { price: { value: 'row.price', type: 'decimal' } };
    const world = await worldWith('(email text primary key, price numeric(20, 2))', fields, 'email,price\na,1.0051\n');
    expect(await world.cycle()).toMatchObject({ code: 4, outcomes: [{ status: 'mismatch', read: { price: '1.01' } }] });
  });

  it('refuses a plan when the write URL leads to another database', async () => {
    const world = await worldWith('(email text)', {}, 'email\na\n');
    world.env.DB_WRITE_URL += '_live';
    expect(await world.cycle()).toMatchObject({ code: 3, codes: ['target-changed'] });
    expect(await database().sql('select from contacts')).toEqual([]);
  });
}
