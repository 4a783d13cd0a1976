import { startPostgres } from '../../live/servers/postgres.ts';
import { changedAmong, numbers, textBefore, textWanted, type Workload } from '../workload.ts';

export async function tableOfRows(size: number): Promise<Workload> {
  const { url, sql, stop } = await startPostgres();
  const row = (index, note) => ({ email: `user-${index}@example.com`, note, seats: index % 50 });
  const before = JSON.stringify(numbers(size).map((index) => ({ id: index, ...row(index, textBefore(index)) })));
  const auth = { url: { secret: 'DB_URL' } };
  return {
    size,
    spec: {
      records: {
        from: 'rows',
        key: ['email'],
        fields: { email: 'row.email', note: 'row.note', seats: { value: 'row.seats', type: 'integer' } },
      },
      target: { type: 'postgres', auth: { read: auth, write: auth }, table: 'public.contacts' },
    },
    env: { DB_URL: url },
    wanted: numbers(size).map((index) => row(index, textWanted(index))),
    async reset() {
      await sql(`drop table if exists contacts;
        create table contacts (id integer primary key, email text not null unique, note text, seats integer)`);
      await sql('insert into contacts select * from json_populate_recordset(null::contacts, $1)', [before]);
      await sql('analyze contacts');
    },
    changed: async () =>
      changedAmong(
        (await sql('select note from contacts order by id')).map(({ note }) => note),
        size,
      ),
    stop,
  };
}
