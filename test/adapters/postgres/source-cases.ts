import { expect, it } from 'vitest';
import { postgresSource } from '../../../adapters/postgres/source.ts';
import { InputError } from '../../../runner/model/errors.ts';
import { connectionFor } from '../../support/drive-adapter.ts';
import type { Database } from './database.ts';

/** Run against PGlite and against a real server. */
export function sourceCases(database: () => Database) {
  function read(query: string, more = {}) {
    const target = { type: 'postgres', url: { secret: 'URL' }, query, ...more };
    const window = { from: '2026-03-01', to: '2026-03-03' };
    const connection = connectionFor({ target, records: { key: [], fields: {} } }, { URL: database().url }, { window });
    return postgresSource.read({ ...connection, name: 'rows', input: undefined });
  }

  it('gives a query the window as parameters', async () => {
    const query = 'select $1::date as day, $2::date - $1::date as days, 9007199254740993 as big; -- a comment';
    expect(await read(query, { parameters: ['window.from', 'window.to'] })).toMatchObject({
      value: [{ day: '2026-03-01', days: 2n, big: 9007199254740993n }],
      columns: ['day', 'days', 'big'],
    });
  });

  it('names the columns of an empty result, and gives other rows another digest', async () => {
    const [none, one] = [await read('select 1 as n where false'), await read('select 1 as n', { maxRows: 1 })];
    expect(none).toMatchObject({ value: [], columns: ['n'] });
    expect(none.digest).not.toBe(one.digest);
  });

  it.each([
    ['delete from kept', 'syntax error'],
    ['select 1; commit; delete from kept', 'multiple commands'],
    ['with gone as (delete from kept returning n) select * from gone', 'data-modifying'],
    ['select wipe()', 'read-only transaction'],
    ['select 1 as n, 2 as n', 'two columns named "n"'],
    ['select generate_series(1, 1000000000000) as n', 'over 10 rows'],
  ])('refuses the query %s', async (query, message) => {
    await database().sql(`drop table if exists kept; create table kept as select 1 as n;
      create or replace function wipe() returns void language sql as 'delete from kept'`);
    const error = await read(query, { maxRows: 10 }).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
    expect(await database().sql('select n from kept')).toEqual([{ n: 1 }]);
  });
}
