import { fork } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import pg from 'pg';

/** Another user of the database. Each call is one transaction. */
export function databaseAt(url: string) {
  async function sql(text: string, values?: unknown[]) {
    const client = new pg.Client(url);
    await client.connect();
    try {
      await client.query('begin');
      const result = await client.query(text, values);
      await client.query('commit');
      return [result].flat().at(-1)?.rows ?? [];
    } finally {
      await client.end();
    }
  }
  return { url, sql };
}

export type Database = ReturnType<typeof databaseAt> & { stop(): Promise<void> };

/** In a process of its own, since its memory would make each later `fork` of the test's process slow. */
export async function startPglite(): Promise<Database> {
  // Optimizing all of PostgreSQL's WebAssembly takes longer than the tests' queries.
  const server = fork(new URL('pglite-server.mjs', import.meta.url), { execArgv: ['--liftoff-only'] });
  const ended = once(server, 'exit');
  const [address] = await Promise.race([once(server, 'message'), ended]);
  if (!server.connected) throw new Error('PGlite did not start');
  const stop = async () => {
    server.disconnect();
    await ended;
  };
  return { ...databaseAt(`postgres://postgres:postgres@${address}/postgres`), stop };
}

type Fault = 'lose-answer' | 'drop-write' | 'cut-before';

/** A proxy in front of a database that can spoil the next COMMIT. */
export async function startProxy(url: string) {
  const upstream = new URL(url);
  const sockets = new Set<Socket>();
  let fault: Fault | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    const database = connect({ port: Number(upstream.port), host: upstream.hostname, noDelay: true });
    let muted = false;
    for (const [one, other] of [
      [client, database],
      [database, client],
    ]) {
      sockets.add(one.on('error', () => {}).on('close', () => other.destroy()));
    }
    database.on('data', (chunk) => {
      if (!muted) client.write(chunk);
      else if (chunk.includes('COMMIT\0')) client.destroy();
    });
    client.on('data', (chunk) => {
      if (fault === 'cut-before' && chunk.includes('set constraints')) return client.destroy();
      const at = chunk.indexOf('\0commit\0');
      if (at >= 0 && fault) {
        if (fault === 'drop-write') chunk.write('abort ', at + 1);
        muted = fault === 'lose-answer';
        fault = undefined;
      }
      database.write(chunk);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const through = new URL(url);
  through.port = `${(server.address() as AddressInfo).port}`;
  return {
    url: through.href,
    async spoil(next: Fault) {
      fault = next;
    },
    async stop() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
