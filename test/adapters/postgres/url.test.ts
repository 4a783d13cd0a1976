import pg from 'pg';
import { afterEach, expect, it, vi } from 'vitest';
import { postgres } from '../../../adapters/postgres/index.ts';
import { serverAt } from '../../../adapters/postgres/url.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { auth } from './table.ts';

// Nothing here connects.
const config = { type: 'postgres', auth, table: 'contacts' } as const;
const at = (url: string, environment = new Environment({ ...process.env, URL: url })) =>
  serverAt({ secret: 'URL' }, environment);
afterEach(() => vi.unstubAllEnvs());

it('resolves both roles to one target, each without the URL of the other', () => {
  const read = postgres.resolve(config, new Environment({ DB_READ_URL: 'postgres://r:one@DB.example/crm' }), 'read');
  const write = new Environment({ DB_WRITE_URL: 'postgresql://w:two@db.example:5432/crm?sslmode=require' });
  expect(read.address).toBe('postgres://db.example:5432/crm public.contacts');
  expect(postgres.resolve(config, write, 'write')).toEqual(read);
});

it.each([
  ['postgres://u@staging.example/crm?host=live.example&port=6432', 'postgres://live.example:6432/crm'],
  ['postgres://u@[::1]/crm', 'postgres://[::1]:5432/crm'],
  ['postgres://u@/crm?host=/run/db', 'postgres://%2Frun%2Fdb:5432/crm'],
])('binds where %s really leads', (url, address) => expect(at(url).address).toBe(address));

it.each([
  ['postgres://u:hunter22@db.example/crm?options=-crole%3Dadmin', 'has the parameter "options"'],
  ['postgres://u:hunter22@db.example/crm?dbname=other', 'has the parameter "dbname"'],
  ['postgres://u:hunter22@db.example', 'must name a user, a host and a database'],
  ['postgres://u:p@ss/hunter22@db.example/crm', 'is ambiguous'],
  ['postgres://u:12/hunter22@db.example/crm', 'is ambiguous'],
  ['postgres://u:hunter22@db.example/crm?sslmode=off', 'has an unknown sslmode'],
  ['postgres://u:hunter22@db.example/crm?channel_binding=required', 'has an unknown channel_binding'],
  ['postgres://u:hunter22@db.example:x/crm', 'cannot be used'],
  ['host=db.example password=hunter22', 'does not start with postgres://'],
])('refuses %s without showing the password', (url, message) => {
  expect(() => at(url)).toThrow(`the URL in URL ${message}`);
  expect(() => at(url)).not.toThrow('hunter22');
});

it('takes nothing from PG* variables', () => {
  const variables = {
    HOST: 'other.example',
    PORT: '1',
    DATABASE: 'other',
    OPTIONS: '-c role=admin',
    SSLMODE: 'disable',
    SSLNEGOTIATION: 'direct',
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`PG${name}`, value);
  const { connectionParameters } = new pg.Client(at('postgres://u@db.example/crm').client);
  expect(connectionParameters).toMatchObject({
    host: 'db.example',
    port: 5432,
    database: 'crm',
    options: ' ',
    ssl: true,
    sslnegotiation: 'postgres',
  });
});

it('asks for TLS except on loopback, unless the URL says otherwise', () => {
  const urls = ['127.0.0.1/crm', '127.0.0.1.example/crm', 'db.example/crm?sslmode=disable'];
  expect(urls.map((url) => at(`postgres://u@${url}`).client.ssl)).toEqual([false, true, false]);
});

it('conceals the password, unless it is a word of the public address', () => {
  const shown = (url: string, text: string) => {
    const environment = new Environment({ URL: url });
    at(url, environment);
    return environment.redact(text);
  };
  expect(shown('postgres://u:hunter%2F22@db.example/crm', 'hunter/22 hunter%2F22')).toBe('[secret] [secret]');
  expect(shown('postgres://postgres:postgres@localhost/crm', 'type: postgres')).toBe('type: postgres');
});
