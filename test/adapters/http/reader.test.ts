import fc from 'fast-check';
import { expect, test } from 'vitest';
import { httpSource } from '../../../adapters/http/source.ts';
import { connectionFor, idsUpTo, numbered, open, serve, write } from './support.ts';

const list = { get: '/things' };
const find = { get: '/things?email={values.email}' };
const read = { get: '/things/{id}' };
const appending = { records: { mode: 'append' } };

async function target(config, answer, spec) {
  const api = await serve(answer);
  return { api, ...(await open({ baseUrl: api.url, ...config }, {}, spec)) };
}

test('looks up by key, and gives each candidate once when the filter is ignored', async () => {
  const { api, reader } = await target({ find }, () => ({ body: numbered(2) }));
  const found = await reader.list([{ email: 'a+b&c=d@example.com' }, { email: 'z@example.com' }]);
  expect(found.map(({ id }) => id)).toEqual(['1', '2']);
  expect(api.requests.map(({ query }) => query.email).sort()).toEqual(['a+b&c=d@example.com', 'z@example.com']);
});

test('any text in a query arrives as that one value', async () => {
  const { api, reader } = await target({ find: { get: `${find.get}&team=ours` } }, () => ({ body: [] }));
  const piece = fc.oneof(fc.constantFrom(...'&=#?+%;/\\ \r\n', '%26', '{id}', 'team'), fc.string({ unit: 'binary' }));
  const property = fc.asyncProperty(fc.array(piece, { minLength: 1 }), async (pieces) => {
    await reader.list([{ email: pieces.join('') }]);
    const { pathname, searchParams } = new URL(api.requests.pop().url, api.url);
    expect([pathname, ...searchParams].flat()).toEqual(['/things', 'email', pieces.join(''), 'team', 'ours']);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a 404 from `find` means "no such record" only if the spec says so', async () => {
  const notFound = () => ({ status: 404 });
  const silent = await target({ find }, notFound);
  await expect(silent.reader.list([{ email: 'a' }])).rejects.toThrow('answered 404');
  const declared = await target({ find: { ...find, missing: 'status == 404' } }, notFound);
  expect(await declared.reader.list([{ email: 'a' }])).toEqual([]);
});

test.each([401, 403, 500])('a %i never means "no such record"', async (status) => {
  const { reader } = await target({ find: { ...find, missing: 'status != 200' } }, () => ({ status }));
  await expect(reader.list([{ email: 'a' }])).rejects.toThrow(`answered ${status}`);
});

test('reads in batches', async () => {
  const batched = { post: '/read', batch: 2, body: 'batch.map(r, r.id)' };
  const { api, reader } = await target({ find, read: batched }, ({ body }) => ({ body: body.map((id) => ({ id })) }));
  expect(await reader.read(idsUpTo(3).map((id) => write('update', { id })))).toHaveLength(3);
  expect(api.requests.map(({ text }) => text).sort()).toEqual(['["1","2"]', '["3"]']);
});

test('gives up a list of unknown length once single reads are cheaper, and remembers that', async () => {
  const paging = { type: 'cursor', next: 'string(int(body[0].id) + 1)' };
  const { api, reader } = await target({ list: { ...list, paging }, read }, ({ path, query }) => ({
    body: path === '/things' ? [{ id: query.cursor ?? '1' }] : { id: path.split('/')[2] },
  }));
  const addresses = ['70', '80'].map((id) => write('update', { id }));
  await reader.read(addresses);
  await reader.read(addresses);
  expect(api.requests.filter(({ path }) => path === '/things')).toHaveLength(2);
  expect(api.requests).toHaveLength(6);
});

test('a record that is marked as deleted is absent', async () => {
  const things = [1, 2].map((id) => ({ id, is_deleted: id === 2 }));
  const { reader, ids } = await target({ list, read, deleted: 'item.is_deleted' }, ({ path }) => ({
    body: path === '/things' ? things : things[1],
  }));
  expect(await ids()).toEqual(['1']);
  expect((await reader.read([write('delete', { id: '2' })])).map(({ id }) => id)).toEqual(['1']);
});

test.each([
  ['another record', { id: 2 }, 'answered with another record'],
  ['an error', { error: 'try later' }, 'it says: try later'],
])('%s in place of the one that was read proves no delete', async (_name, body, message) => {
  const { reader } = await target({ find, read }, () => ({ body }));
  await expect(reader.read([write('delete', { id: '1' })])).rejects.toThrow(message);
});

test('a 404 proves no delete while `find` still has the record', async () => {
  const { reader } = await target({ find, read }, ({ query }) =>
    query.email ? { body: numbered(1) } : { status: 404 },
  );
  expect(await reader.read([write('delete', { id: '1', values: { email: 'a' } })])).toHaveLength(1);
});

test('an append is read by its id, or found by its token', async () => {
  const [answered, lost, unsent] = [write('append', { id: '7' }), write('append'), write('append')];
  const notes = [
    { id: 7, ref: answered.token },
    { id: 8, ref: lost.token },
  ];
  const { reader } = await target(
    { read, find: { ...list, where: 'item.ref == token' } },
    ({ path }) => (path === '/things' ? { body: notes, headers: { 'x-total-count': 2 } } : { body: notes[0] }),
    appending,
  );
  const found = await reader.read([answered, lost, unsent]);
  expect(found.map(({ id, item }) => [id, item.id])).toEqual([
    ['7', 7n],
    [lost.token, 8n],
  ]);
});

async function evidence(config, answer) {
  const api = await serve(answer);
  const connection = connectionFor({ type: 'http', baseUrl: api.url, ...config }, { TEAM: 'a/b' });
  expect(httpSource.check(connection.config)).toEqual([]);
  return { api, ...(await httpSource.read({ ...connection, window: { from: '2026-03-01', to: '2026-03-07' } })) };
}

test('a source reads every page, with the window and public values', async () => {
  const config = { get: '/{vars.team}?from={window.from}', vars: { team: { env: 'TEAM' } }, paging: { type: 'page' } };
  const { api, value } = await evidence(config, ({ query }) => ({ body: query.page < 3 ? [`p${query.page}`] : [] }));
  expect(value).toEqual(['p1', 'p2']);
  expect(api.lines()[0]).toBe('GET /a%2Fb?from=2026-03-01&page=1');
});

test('a source can be one value, and its digest follows the content', async () => {
  const me = (name) => evidence({ get: '/me', item: 'body.user' }, () => ({ body: { user: { name } } }));
  const [first, again, other] = await Promise.all(['a', 'a', 'b'].map(me));
  expect(first.value).toEqual({ name: 'a' });
  expect([again.digest === first.digest, other.digest === first.digest]).toEqual([true, false]);
});

test('a source that fails is an outage of the source', async () => {
  const repeating = evidence({ ...list, paging: { type: 'page' } }, () => ({ body: numbered(1) }));
  await expect(repeating).rejects.toMatchObject({ party: 'source', message: expect.stringContaining('came twice') });
});
