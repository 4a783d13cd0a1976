import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Database } from './database.ts';
import { contacts, create, update } from './table.ts';

const ACCEPTED = { status: 'accepted' };
const HOSTILE = `'); drop table contacts; -- "\\ $1 {a,b} NULL é 😀\n`;

/** Run against PGlite and against a real server. */
export function valueCases(database: () => Database) {
  it.each([
    ['bigint', 9007199254740993n],
    ['numeric', new Decimal('12345678901234567890.123456789')],
    ['double precision', 0.1 + 0.2],
    ['boolean', false],
    ['text', HOSTILE],
    ['text', ''],
    ['char(5)', 'ab'],
    ['date', '2026-03-29'],
    ['timestamptz', '2026-10-25T00:30:00.123456Z'],
    ['timestamptz', '1890-01-01T00:00:00Z'],
    ['timestamp', '2026-03-29T02:30:00.000001Z'],
    ['jsonb', { big: 9007199254740993n, list: [new Decimal('0.12345678901234567890123'), null, HOSTILE] }],
    ['json', 'a string'],
    ['text[]', [HOSTILE, null, 'NULL', '']],
    ['bigint[]', [[1n], [9007199254740993n]]],
    ['mood', 'so so'],
    ['mood[]', ['so so', 'fine']],
    ['cents', 9007199254740993n],
    ['cents[]', [5n]],
  ])('keeps a %s through a create, a clear and an update', async (type, value) => {
    await database().sql(`drop type if exists mood cascade; create type mood as enum ('fine', 'so so');
      drop domain if exists cents cascade; create domain cents as bigint check (value > 0)`);
    const { send, items } = await contacts(database(), `id serial primary key, email text, value ${type}`);
    for (const write of [create('a', { value }), update('1', 'a', { value: null }), update('1', 'a', { value })]) {
      expect(await send([write])).toEqual([ACCEPTED]);
      expect(await items()).toEqual([{ id: 1n, email: 'a', value: write.changes.value }]);
    }
  });

  it('keeps any text as text, as a key, an id, a value and an element', async () => {
    const { send, stored } = await contacts(database(), 'email text primary key, note text, tags text[], data jsonb');
    const piece = fc.oneof(
      fc.constantFrom(...`'"\\;{},%_\n`, '--', '$1', '$$', 'NULL', HOSTILE),
      fc.string({ unit: 'grapheme' }),
    );
    const texts = fc
      .sample(fc.array(piece, { maxLength: 6 }), { seed: 1, numRuns: 100 })
      .map((pieces) => pieces.join(''));
    const valuesOf = (text) => ({ note: text, tags: [text], data: { [text]: text } });
    const keyOf = (text, index) => `${String(index).padStart(3, '0')}${text}`;
    await send(texts.map((text, index) => create(keyOf(text, index))));
    await send(texts.map((text, index) => update(keyOf(text, index), keyOf(text, index), valuesOf(text))));
    const rows = (await stored()).sort((a, b) => (a.email < b.email ? -1 : 1));
    expect(rows).toEqual(texts.map((text, index) => ({ email: keyOf(text, index), ...valuesOf(text) })));
  });

  it("keeps a timestamp without a zone in the spec's zone", async () => {
    const { send, items } = await contacts(database(), 'email text, at timestamp', {
      fields: { at: { value: 'row.at', type: 'datetime' } },
      document: { timezone: 'Europe/Berlin' },
    });
    await send([create('a', { at: new Date('2026-07-01T10:00:00Z') })]);
    expect(await items()).toEqual([{ email: 'a', at: '2026-07-01T12:00:00' }]);
  });

  it('gives omitted columns their defaults, and null to those that ask for it', async () => {
    const { send, stored } = await contacts(database(), "email text, plan text default 'free', seats int default 1");
    await send([create('a'), create('b', { plan: null }), create('c', { seats: 3n })]);
    expect(await stored()).toEqual([
      { email: 'a', plan: 'free', seats: 1 },
      { email: 'b', plan: null, seats: 1 },
      { email: 'c', plan: 'free', seats: 3 },
    ]);
  });

  it('sets in each row only the columns that it changes', async () => {
    const { send, stored } = await contacts(database(), 'id int primary key, email text, name text, seats int', {
      rows: "(1, 'a', 'A', 1), (2, 'b', 'B', 2)",
    });
    await send([update('1', 'a', { name: null }), update('2', 'b', { seats: 5n })]);
    expect(await stored()).toEqual([
      { id: 1, email: 'a', name: null, seats: 1 },
      { id: 2, email: 'b', name: 'B', seats: 5 },
    ]);
  });

  it('refuses text that is too long, where a cast would cut it', async () => {
    await database().sql('drop domain if exists code cascade; create domain code as varchar(3)');
    const { send, stored } = await contacts(database(), 'email text, name varchar(3), code code');
    for (const more of [{ name: 'long' }, { code: 'long' }]) {
      expect(await send([create('a', more)])).toEqual([
        { status: 'failed', reason: expect.stringContaining('too long') },
      ]);
    }
    expect(await stored()).toEqual([]);
  });

  it('takes names that need quotes', async () => {
    await database().sql(`drop schema if exists "Odd.One" cascade; create schema "Odd.One";
      create table "Odd.One"."a ""b""" (email text, "Select ""x""" text, "__proto__" text)`);
    const { send, items } = await contacts(database(), '', { target: { table: '"Odd.One"."a ""b"""' } });
    const values = JSON.parse('{"Select \\"x\\"": "1", "__proto__": "2"}');
    expect(await send([create('a', values)])).toEqual([ACCEPTED]);
    expect(Object.entries((await items())[0])).toEqual([['email', 'a'], ...Object.entries(values)]);
  });

  it('keeps a sensitive value and the unmanaged columns out of a reason', async () => {
    const { send } = await contacts(database(), "email text, pin int check (pin > 0), own text default 'private'", {
      fields: { pin: { value: 'row.pin', sensitive: true } },
    });
    const answers = [await send([create('a', { pin: 'hunter2' })]), await send([create('a', { pin: -7n })])].flat();
    expect(answers).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
    expect(JSON.stringify(answers)).not.toMatch(/hunter2|private|-7/);
  });
}
