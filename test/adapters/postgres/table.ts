import { postgres } from '../../../adapters/postgres/index.ts';
import type { Write } from '../../../runner/model/adapter.ts';
import { connectionFor, send } from '../../support/drive-adapter.ts';
import type { Database } from './database.ts';

export const auth = { read: { url: { secret: 'DB_READ_URL' } }, write: { url: { secret: 'DB_WRITE_URL' } } };

const write = (op, email, changes, id?): Write => ({
  op,
  id,
  key: email.toLowerCase(),
  token: '00',
  values: { email },
  changes,
});
export const create = (email: string, more = {}) => write('create', email, { email, ...more });
export const update = (id: string, email: string, changes) => write('update', email, changes, id);
export const remove = (id: string, email: string) => write('delete', email, {}, id);

/** Makes `public.contacts` anew, and both halves of the adapter for a spec whose key is `email`, in any case. */
export async function contacts(
  database: Database,
  columns: string,
  { rows = '', url = database.url, ...options }: Record<string, unknown> = {},
) {
  const { fields, target, document } = options as Record<string, object>;
  await database.sql(
    `drop table if exists contacts cascade; create table contacts (${columns}); ${rows && `insert into contacts values ${rows}`}`,
  );
  const connection = connectionFor(
    {
      records: { from: '[]', key: ['email'], fields: { email: { value: 'row.email', ignoreCase: true }, ...fields } },
      target: { type: 'postgres', auth, table: 'public.contacts', ...target },
      allow: { delete: {} },
      ...document,
    },
    { DB_READ_URL: `${url}`, DB_WRITE_URL: `${url}` },
  );
  const [reader, writer] = [await postgres.reader(connection), await postgres.writer(connection)];
  return {
    reader,
    writer,
    send: (writes: Write[], overrides = {}) => send(writer, writes, overrides),
    items: async () => (await reader.list([])).map(({ item }) => item),
    stored: () => database.sql('select * from contacts order by 1'),
  };
}
