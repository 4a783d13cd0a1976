// The least that the job takes: no gate, no ledger. Run as `node rows.mjs plan|apply` beside rows.json.
import { readFileSync } from 'node:fs';
import pg from 'pg';

const client = new pg.Client(process.env.DB_URL);
await client.connect();
const wanted = new Map(JSON.parse(readFileSync('rows.json', 'utf8')).map((row) => [row.email, row]));
const differs = ({ email, note, seats }) => wanted.get(email).note !== note || wanted.get(email).seats !== seats;

const { rows } = await client.query('select * from contacts');
const changes = rows.filter(differs).map(({ id, email }) => ({ id, ...wanted.get(email) }));
console.log(`${changes.length} to update`);

if (process.argv[2] === 'apply') {
  await client.query(
    `update contacts set note = changes.note, seats = changes.seats
     from json_populate_recordset(null::contacts, $1) changes where contacts.id = changes.id`,
    [JSON.stringify(changes)],
  );
  const read = await client.query('select * from contacts where id = any($1)', [changes.map(({ id }) => id)]);
  if (read.rows.some(differs)) throw new Error('a row was not written');
}
await client.end();
