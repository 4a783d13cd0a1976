import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { cycleCases } from '../adapters/postgres/cycle-cases.ts';
import type { Database } from '../adapters/postgres/database.ts';
import { sourceCases } from '../adapters/postgres/source-cases.ts';
import { contacts, create, remove, update } from '../adapters/postgres/table.ts';
import { transactionCases } from '../adapters/postgres/transaction-cases.ts';
import { valueCases } from '../adapters/postgres/value-cases.ts';
import { unprivileged } from './servers/daemon.ts';
import { startPostgres } from './servers/postgres.ts';

let database: Database;
beforeAll(async () => {
  database = await startPostgres();
});
afterAll(() => database.stop());

describe('values', () => valueCases(() => database));
describe('a transaction', () => transactionCases(() => database));
describe('a query as evidence', () => sourceCases(() => database));
describe('the whole cycle', () => cycleCases(() => database));

const COLUMNS = 'id serial primary key, email text, seats int';
const rows = "(100, 'a', 1)";

describe('beside another session', () => {
  async function uncommitted(statement: string) {
    const other = new pg.Client(database.url);
    await other.connect();
    onTestFinished(() => other.end());
    await other.query(`begin; ${statement}`);
    return async function commitOnceAwaited() {
      const waiting = () => database.sql('select from pg_locks where not granted');
      await vi.waitFor(async () => expect(await waiting()).toHaveLength(1), 30_000);
      await other.query('commit');
    };
  }

  it('compares a row as it is once the lock is free', async () => {
    const { send, stored } = await contacts(database, COLUMNS, { rows, target: { lockTimeout: '30s' } });
    const commit = await uncommitted('update contacts set seats = 7');
    const stillHolds = (_, [{ item }]) => item.seats === 1n;
    const [answers] = await Promise.all([send([update('100', 'a', { seats: 2n })], { stillHolds }), commit()]);
    expect(answers).toMatchObject([{ status: 'stale' }]);
    expect(await stored()).toMatchObject([{ seats: 7 }]);
  });

  it('makes no twin of a row that is being inserted, though no index would stop it', async () => {
    const { send, stored } = await contacts(database, COLUMNS, { target: { lockTimeout: '30s' } });
    const commit = await uncommitted("insert into contacts (email) values ('NEW')");
    const [answers] = await Promise.all([send([create('new')]), commit()]);
    expect(answers).toMatchObject([{ status: 'stale' }]);
    expect(await stored()).toHaveLength(1);
  });

  it('leaves the table unlocked where a unique index guards the key', async () => {
    const { send } = await contacts(database, `${COLUMNS}, unique (email)`, { rows, fields: { email: 'row.email' } });
    await uncommitted('update contacts set seats = 7');
    expect(await send([create('new')])).toEqual([{ status: 'accepted' }]);
  });

  it.each([
    [{ lockTimeout: '50ms' }, '55P03'],
    [{ timeout: '1s', lockTimeout: '30s' }, '57014'],
  ])('gives up after %j', async (target, state) => {
    const { send, stored } = await contacts(database, COLUMNS, { rows, target });
    await uncommitted('select from contacts for update');
    expect(await send([remove('100', 'a')])).toEqual([{ status: 'failed', reason: expect.stringContaining(state) }]);
    expect(await stored()).toHaveLength(1);
  });
});

describe('the privilege check', () => {
  const writes = [create('new'), update('100', 'a', { seats: 2n }), remove('101', 'b')];
  const asClerk = (password: string) => database.url.replace(/admin:[^@]+/, `clerk:${password}`);
  beforeAll(() => database.sql("create role clerk login password 'clerk-password'"));

  it('names what is missing, and passes with just that', async () => {
    const { writer, send } = await contacts(database, `${COLUMNS}, hidden text`, {
      rows: "(100, 'a', 1), (101, 'b', 1)",
      url: asClerk('clerk-password'),
    });
    const missing = 'SELECT ("id", "email"), INSERT ("email"), UPDATE ("seats"), DELETE, UPDATE (to lock rows)';
    expect(await writer.checkPermission(writes)).toEqual({
      granted: false,
      reason: `for public.contacts, the write role lacks ${missing}, USAGE on the sequence public.contacts_id_seq`,
    });
    await database.sql(`grant select (id, email, seats), insert (email), update (seats), delete on contacts to clerk;
      grant usage on contacts_id_seq to clerk`);
    expect(await writer.checkPermission(writes)).toEqual({ granted: true });
    expect(await send(writes)).toEqual(writes.map(() => ({ status: 'accepted' })));
  });

  it('refuses a wrong password, and never reads a closed table as empty', async () => {
    const { writer } = await contacts(database, COLUMNS, { url: asClerk('wrong') });
    expect(await writer.checkPermission(writes)).toMatchObject({ granted: false });
    const { items } = await contacts(database, COLUMNS, { url: asClerk('clerk-password') });
    await expect(items()).rejects.toThrow('permission denied for table contacts');
  });
});

it('with channel_binding=require, logs in over TLS alone', async () => {
  const [{ data_directory: cwd }] = await database.sql('show data_directory');
  const certify = 'req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=test';
  execFileSync('openssl', certify.split(' '), { cwd, stdio: 'pipe', ...unprivileged });
  appendFileSync(join(cwd, 'postgresql.conf'), 'ssl = on\n');
  await database.sql('select pg_reload_conf()');
  const over = (sslmode: string) =>
    contacts(database, COLUMNS, { rows, url: `${database.url}?channel_binding=require&sslmode=${sslmode}` });
  const { items } = await over('require');
  await vi.waitFor(async () => expect(await items()).toHaveLength(1), 30_000);
  await expect((await over('disable')).items()).rejects.toThrow('does not bind the login');
});
