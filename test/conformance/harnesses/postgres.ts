import { type Database, startPglite, startProxy } from '../../adapters/postgres/database.ts';
import type { Harness } from '../harness.ts';

/** Each target is a new table in one shared database. */
export function postgresHarness(startDatabase: () => Promise<Database>): Harness {
  let started: Promise<Database> | undefined;
  let tables = 0;

  return {
    async start() {
      started ??= startDatabase();
      const table = `public.items_${++tables}`;
      const { url, sql } = await started;
      await sql(
        `create table ${table} (id serial primary key, code text unique, note text, amount numeric, owner text)`,
      );
      const proxy = await startProxy(url);
      return {
        spec: {
          target: {
            type: 'postgres',
            auth: { read: { url: { secret: 'DB_READ_URL' } }, write: { url: { secret: 'DB_WRITE_URL' } } },
            table,
          },
          records: {
            key: ['code'],
            fields: {
              code: 'row.code',
              note: { value: 'row.note', type: 'text' },
              amount: { value: 'row.amount', type: 'decimal' },
            },
          },
        },
        env: { DB_READ_URL: proxy.url, DB_WRITE_URL: proxy.url },
        rows: () => sql(`select code, note, trim_scale(amount)::text as amount from ${table}`),
        trace: () => sql(`select id, xmin::text, ctid::text from ${table} order by id`),
        loseNextAnswer: () => proxy.spoil('lose-answer'),
        dropNextWrite: () => proxy.spoil('drop-write'),
        records: {
          async put({ code, note, amount }) {
            const upsert = 'on conflict (code) do update set note = $2, amount = $3';
            await sql(`insert into ${table} (code, note, amount) values ($1, $2, $3) ${upsert}`, [code, note, amount]);
          },
          async editUnmanaged(code) {
            await sql(`update ${table} set owner = 'sales' where code = $1`, [code]);
            return async () =>
              (await sql(`select from ${table} where code = $1 and owner = 'sales'`, [code])).length === 1;
          },
        },
        stop: proxy.stop,
      };
    },
    close: async () => (await started)?.stop(),
  };
}

export const harness = postgresHarness(startPglite);
