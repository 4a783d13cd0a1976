import { once } from 'node:events';
import jsonServer from 'json-server';

export const READ_TOKEN = 'crm-read-4f9c2e71';
export const WRITE_TOKEN = 'crm-write-b83d05a6';

/** A spec's `target` for this CRM. */
export const CRM_TARGET = {
  type: 'http',
  baseUrl: { env: 'CRM_URL' },
  auth: { read: { bearer: { secret: 'CRM_READ_TOKEN' } }, write: { bearer: { secret: 'CRM_WRITE_TOKEN' } } },
  id: 'item.id',
  list: { get: '/contacts', items: 'body', paging: { type: 'link' } },
  read: { get: '/contacts/{id}' },
  create: { post: '/contacts' },
  update: { patch: '/contacts/{id}' },
  delete: { delete: '/contacts/{id}' },
};

/**
 * Starts json-server on loopback as a CRM with one collection, `/contacts`. Contacts without an id are numbered.
 * The read token may only GET; the write token may do anything.
 */
export async function startCrm(contacts = []) {
  const router = jsonServer.router({
    contacts: contacts.map((contact, index) => ({ id: index + 1, ...structuredClone(contact) })),
  });
  const table = () => router.db.get('contacts');
  const requests = [];
  let interceptor = null;

  const app = jsonServer.create();
  app.use(jsonServer.bodyParser);
  app.use((request, response, next) => {
    const token = request.headers.authorization?.replace(/^Bearer /, '');
    const identity = token === WRITE_TOKEN ? 'write' : token === READ_TOKEN ? 'read' : undefined;
    const { method, url, path, headers } = request;
    requests.push({ method, url, path, headers, identity, body: structuredClone(request.body) });
    if (!identity) return response.status(401).json({ error: 'unknown token' });
    if (identity === 'read' && method !== 'GET') return response.status(403).json({ error: 'read-only token' });
    return interceptor ? interceptor(request, response, next) : next();
  });
  app.use(router);
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    env: { CRM_URL: url, CRM_READ_TOKEN: READ_TOKEN, CRM_WRITE_TOKEN: WRITE_TOKEN },
    /** Every request so far: `{ method, url, path, headers, identity, body }`. */
    requests,
    /** The requests that could have changed something, refused ones included. */
    writes: () => requests.filter(({ method }) => method !== 'GET'),
    contacts: () => structuredClone(table().value()),
    // These three change the data as a person in the CRM would, and are not logged as requests.
    edit: (id, fields) => structuredClone(table().updateById(id, fields).value()),
    add: (contact) => structuredClone(table().insert(structuredClone(contact)).value()),
    remove: (id) => table().removeById(id).value(),
    /**
     * Puts Express middleware `(request, response, next)` before json-server, in place of any earlier one.
     * It answers by itself or calls `next()`. Without an argument, requests pass again.
     */
    intercept(middleware = null) {
      interceptor = middleware;
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** For `intercept`: lets the request take effect, then drops the connection in place of the answer. */
export function loseAnswer(request, response, next) {
  response.end = () => request.socket.destroy();
  next();
}
