import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { changedAmong, numbers, textBefore, textWanted, type Workload } from '../workload.ts';

export const LABELS = '/repos/acme/ops/labels';
const LATENCY = 20;
const PAGE = 100;

export const label = (index: number, description: string) => ({ name: `label-${index}`, color: 'ededed', description });

/** A loopback server in the shape of GitHub's labels API. */
export async function labels(size: number): Promise<Workload & { url: string; live(): object[] }> {
  let records = [];

  function answer(method: string, { pathname, searchParams }: URL, body: string) {
    if (pathname === LABELS && method === 'GET') {
      const page = Number(searchParams.get('page') ?? 1);
      const last = Math.ceil(size / PAGE);
      const link = (number, relation) => `<${url}${LABELS}?per_page=${PAGE}&page=${number}>; rel="${relation}"`;
      const headers = page < last ? { link: `${link(page + 1, 'next')}, ${link(last, 'last')}` } : {};
      return { headers, body: records.slice((page - 1) * PAGE, page * PAGE) };
    }
    const record = records[Number(/\/label-(\d+)$/.exec(pathname)?.[1])];
    if (!record || !['GET', 'PATCH'].includes(method)) return { status: 404, body: {} };
    if (method === 'PATCH') record.description = JSON.parse(body).description;
    return { body: record };
  }

  const server = createServer(async (request, response) => {
    const [sent] = await Promise.all([text(request), setTimeout(LATENCY)]);
    const { status = 200, headers = {}, body } = answer(request.method, new URL(request.url, url), sent);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  // github-label-sync opens a connection for every write at once.
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const before = () =>
    numbers(size).map((index) => ({
      id: index + 1,
      url: `${url}${LABELS}/label-${index}`,
      ...label(index, textBefore(index)),
    }));

  return {
    size,
    url,
    live: before,
    spec: {
      records: {
        from: 'rows',
        key: ['name'],
        fields: { name: 'row.name', color: 'row.color', description: 'row.description' },
      },
      target: {
        type: 'http',
        baseUrl: { env: 'LABELS_URL' },
        concurrency: 10,
        id: 'item.name',
        list: { get: `${LABELS}?per_page=${PAGE}`, items: 'body', paging: { type: 'link' } },
        read: { get: `${LABELS}/{id}` },
        update: { patch: `${LABELS}/{id}` },
      },
    },
    env: { LABELS_URL: url },
    wanted: numbers(size).map((index) => label(index, textWanted(index))),
    async reset() {
      records = before();
    },
    changed: async () =>
      changedAmong(
        records.map(({ description }) => description),
        size,
      ),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
