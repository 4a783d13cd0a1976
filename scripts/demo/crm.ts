import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import jsonServer from 'json-server';

interface Contact {
  id: number;
  email: string;
  name: string;
  seats: number;
}

export interface Crm {
  /** What the spec asks for. */
  env: Record<string, string>;
  contacts(): Contact[];
  /** How many changing requests have arrived. */
  writes(): number;
  close(): void;
}

const CONTACTS: Contact[] = [
  { id: 1, email: 'ada@acme.example', name: 'Ada Example', seats: 10 },
  { id: 2, email: 'bo@globex.example', name: 'Bo Smaple', seats: 8 },
  { id: 3, email: 'chen@initech.example', name: 'Chen Placeholder', seats: 120 },
];

/** json-server on loopback, with one token that can only read and one that can write. */
export async function startCrm(): Promise<Crm> {
  const tokens = { CRM_READ_TOKEN: randomUUID(), CRM_WRITE_TOKEN: randomUUID() };
  const router = jsonServer.router({ contacts: structuredClone(CONTACTS) });
  let writes = 0;
  const server = jsonServer
    .create()
    .use(({ method, headers }, response, next) => {
      if (method !== 'GET') writes++;
      const accepted = method === 'GET' ? Object.values(tokens) : [tokens.CRM_WRITE_TOKEN];
      if (accepted.some((token) => headers.authorization === `Bearer ${token}`)) next();
      else response.sendStatus(403);
    })
    .use(router)
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    env: { CRM_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, ...tokens },
    contacts: () => router.db.getState().contacts,
    writes: () => writes,
    close: () => server.close().closeAllConnections(),
  };
}
