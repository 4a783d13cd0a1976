import { expect, it, onTestFinished } from 'vitest';
import { InputError } from '../../../runner/model/errors.ts';
import { type Database, startProxy } from './database.ts';
import { contacts, create, remove, update } from './table.ts';

const COLUMNS = 'id int primary key default 9, email text, seats int check (seats > 0)';
const rows = "(1, 'Ann@example.com', 1), (2, 'ÉVA@example.com', 2)";
const failed = (reason: string) => ({ status: 'failed', reason: expect.stringContaining(reason) });

/** Run against PGlite and against a real server. */
export function transactionCases(database: () => Database) {
  it.each([
    ['a primary key', 'id int primary key default 9, email text, seats int'],
    ['a primary key of two columns', 'id int default 9, email text, seats int, primary key (email, id)'],
    ['no primary key', 'id int default 9, email text, seats int'],
  ])('creates, updates and deletes in a table with %s', async (_, columns) => {
    const { reader, send, stored } = await contacts(database(), columns, { rows });
    const [ann, eva] = await reader.list([]);
    const writes = [remove(eva.id, 'éva@example.com'), update(ann.id, 'ann@example.com', { seats: 5n }), create('new')];
    expect(await send(writes)).toEqual(writes.map(() => ({ status: 'accepted' })));
    expect(await stored()).toEqual([
      { id: 1, email: 'Ann@example.com', seats: 5 },
      { id: 9, email: 'new', seats: null },
    ]);
    expect((await reader.read(writes)).map(({ item }) => item.email)).toEqual(['Ann@example.com', 'new']);
  });

  it('writes through a view, and sees only its rows', async () => {
    const { reader, send, stored } = await contacts(database(), COLUMNS, { rows, target: { table: 'small' } });
    await database().sql('create view small as select * from contacts where seats < 2');
    const [ann, ...others] = await reader.list([]);
    expect(others).toEqual([]);
    await send([remove(ann.id, 'ann@example.com'), create('new', { seats: 1n })]);
    expect(await stored()).toMatchObject([{ id: 2 }, { id: 9, email: 'new' }]);
  });

  it('reads only the candidates for its keys when the spec cannot delete', async () => {
    const { reader } = await contacts(database(), COLUMNS, {
      rows: `${rows}, (3, 'other', 1)`,
      document: { allow: {} },
    });
    const found = await reader.list([{ email: 'ANN@example.com' }, { email: 'éva@example.com' }, { email: '\0' }]);
    expect(found.map(({ id }) => id)).toEqual(['1', '2']);
  });

  it.each(['ann@EXAMPLE.com', 'éva@example.com'])('finds a create of %s stale, and writes nothing', async (email) => {
    const { send, stored } = await contacts(database(), COLUMNS, { rows });
    expect(await send([create(email), create('new')])).toMatchObject([{ status: 'stale' }, undefined]);
    expect(await stored()).toHaveLength(2);
  });

  it('shows rows that share a key as two, and changes neither', async () => {
    const { reader, send, stored } = await contacts(database(), 'email text, seats int', {
      rows: "('a', 1), ('a', 1)",
    });
    const [one, other] = await reader.list([]);
    expect(one.id).not.toBe(other.id);
    const write = update(one.id, 'a', { seats: 2n });
    expect(await send([write])).toMatchObject([{ status: 'stale' }]);
    expect(await send([write], { stillHolds: () => true })).toEqual([failed('UPDATE affected 2 rows and not 1')]);
    expect(await stored()).toMatchObject([{ seats: 1 }, { seats: 1 }]);
  });

  it('rolls everything back when one row is refused, even by a deferred constraint', async () => {
    const { send, stored } = await contacts(database(), `${COLUMNS} unique initially deferred`, { rows });
    const before = await stored();
    const first = update('1', 'ann@example.com', { seats: 5n });
    expect(await send([first, create('new', { seats: 0n })])).toEqual([failed('23514'), failed('23514')]);
    expect(await send([first, create('new', { seats: 5n })])).toEqual([failed('23505'), failed('23505')]);
    expect(await stored()).toEqual(before);
  });

  it('does not commit once the wave has been stopped', async () => {
    const { send, stored } = await contacts(database(), COLUMNS);
    let asked = 0;
    expect(await send([create('new')], { mayStart: () => asked++ === 0 })).toEqual([undefined]);
    expect(await stored()).toEqual([]);
  });

  it.each([
    ['cut-before', 'failed', 0],
    ['lose-answer', 'unknown', 1],
  ] as const)('answers %s at COMMIT with %s', async (fault, status, count) => {
    const proxy = await startProxy(database().url);
    onTestFinished(proxy.stop);
    const { send, stored } = await contacts(database(), COLUMNS, { url: proxy.url });
    await proxy.spoil(fault);
    expect(await send([create('new')])).toMatchObject([{ status }]);
    expect(await stored()).toHaveLength(count);
  });

  it.each([
    [{ target: { table: 'nowhere' } }, 'the table public.nowhere does not exist'],
    [{ fields: { seat: 'row.seat' } }, 'has no column "seat"'],
  ])('never takes %j for an empty table', async (options, message) => {
    const error = await (await contacts(database(), COLUMNS, options)).items().catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
}
