import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { inTransaction } from '../../../adapters/postgres/session.ts';
import { connectionFor } from '../../support/drive-adapter.ts';

const int32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
const message = (type, body) => Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);
const login = (kind, rest = '') => message('R', Buffer.concat([int32(kind), Buffer.from(rest)]));

it.each([
  ['asks for the password in clear', login(3)],
  ['asks for its MD5 hash', login(5, 'salt')],
  ['offers SCRAM without binding', login(10, 'SCRAM-SHA-256\0\0')],
  ['lets anyone in', Buffer.concat([login(0), message('Z', Buffer.from('I'))])],
])('with channel_binding=require, a server that %s hears nothing more', async (_, greeting) => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const heard = once(server, 'connection').then(async ([socket]) => {
    await once(socket, 'data');
    return socket.end(greeting).toArray();
  });
  const DB = `postgres://clerk:hunter22@127.0.0.1:${server.address().port}/crm?channel_binding=require`;
  const connection = connectionFor({ records: { from: '[]', key: [], fields: {} }, target: {} }, { DB });
  await expect(inTransaction(connection, { secret: 'DB' }, 'begin', async () => {})).rejects.toThrow('does not bind');
  expect(await heard).toEqual([]);
});
