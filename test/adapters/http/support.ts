import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { http } from '../../../adapters/http/index.ts';
import { CRM_TARGET } from '../../support/crm.ts';
import { connectionFor as connect, send } from '../../support/drive-adapter.ts';

/** The target of the README's first example. */
export const CONTACTS = { ...CRM_TARGET, concurrency: 10 };

/** Time passes only by sleeping, and sleeping takes none. */
function instantClock() {
  let elapsed = 0;
  const clock = {
    slept: [],
    now: () => new Date(Date.UTC(2026, 0, 1) + elapsed),
    monotonic: () => elapsed,
    async sleep(milliseconds) {
      const end = elapsed + milliseconds;
      clock.slept.push(milliseconds);
      await new Promise(setImmediate);
      elapsed = Math.max(elapsed, end);
    },
  };
  return clock;
}

export function connectionFor(target, variables = {}, { records } = {}) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const fields = { email: 'row.email', name: 'row.name' };
  const document = { records: { from: 'rows', key: ['email'], fields, ...records }, target };
  return connect(document, variables, {
    clock: instantClock(),
    signal: controller.signal,
    abort: () => controller.abort(),
  });
}

/** Both halves of the adapter for a target that `validate` accepts. */
export async function open(config, variables, spec) {
  const connection = connectionFor({ type: 'http', ...config }, variables, spec);
  const mistakes = http.check(connection.config, connection.spec);
  if (mistakes.length > 0) throw new Error(JSON.stringify(mistakes));
  const [reader, writer] = [await http.reader(connection), await http.writer(connection)];
  return {
    ...connection,
    reader,
    writer,
    ids: async () => (await reader.list([])).map(({ id }) => id),
    send: (writes, wave) => send(writer, writes, wave),
  };
}

let tokens = 0;

export function write(op, { id, item = { id }, changes = {}, values = changes } = {}) {
  const token = (++tokens).toString(16).padStart(32, '0');
  return { op, key: token, token, values, changes, ...(id !== undefined && { id, live: { id, item } }) };
}

/**
 * A loopback server for behaviour that json-server lacks. `answer(request, response)` gives `{ status, headers, body }`
 * or `{ text }`, or nothing if it deals with the response itself.
 */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const { method, url, headers, socket } = incoming;
    const { pathname, searchParams } = new URL(url, api.url);
    const body = headers['content-type'] === 'application/json' ? JSON.parse(text) : undefined;
    const request = {
      method,
      url,
      path: pathname,
      query: Object.fromEntries(searchParams),
      headers,
      text,
      body,
      socket,
    };
    requests.push(request);
    const reply = await answer(request, response);
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.text ?? JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    lines: () => requests.map(({ method, url }) => `${method} ${url}`),
    writes: () => requests.filter(({ method }) => method !== 'GET'),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  onTestFinished(api.close);
  return api;
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => ({ id: index + 1 }));
export const idsUpTo = (count) => numbered(count).map(({ id }) => String(id));
