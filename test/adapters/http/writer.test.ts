import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { open, serve, write } from './support.ts';

const REST = {
  list: { get: '/things' },
  read: { get: '/things/{id}' },
  create: { post: '/things' },
  update: { patch: '/things/{id}' },
  delete: { delete: '/things/{id}' },
};
const ok = () => ({ body: { id: 9 } });
const rename = (id = '1') => write('update', { id, changes: { name: 'New' } });

async function target(config, answer = ok, spec = {}) {
  const api = await serve(answer);
  return { api, ...(await open({ baseUrl: api.url, ...REST, ...config }, {}, spec)) };
}

describe('bodies', () => {
  test('are wrapped and nested, with every digit and any name', async () => {
    const { api, send } = await target({ create: { post: '/things', body: '{"entry": changes}' } });
    const changes = {
      'custom.1': 9007199254740993n,
      'custom.2': new Decimal('0.12345678901234567891'),
      '__proto__.x': null,
    };
    await send([write('create', { changes })]);
    expect(api.requests[0].text).toBe(
      '{"entry":{"custom":{"1":9007199254740993,"2":0.12345678901234567891},"__proto__":{"x":null}}}',
    );
    expect({}.x).toBeUndefined();
  });

  test('can be a form', async () => {
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    const { api, send } = await target({ create: { post: '/things', headers } });
    await send([write('create', { changes: { name: 'a&b=c', seats: 3n, phone: null } })]);
    expect(api.requests[0].text).toBe('name=a%26b%3Dc&seats=3&phone=');
  });
});

describe('a value in a path', () => {
  test('arrives as one segment', async () => {
    const { api, send } = await target({});
    const ids = fc.string({ unit: 'grapheme', minLength: 1 }).filter((id) => !/^\.\.?$/.test(id));
    const property = fc.asyncProperty(ids, async (id) => {
      await send([write('delete', { id })]);
      expect(api.requests.pop().url.split('/').map(decodeURIComponent)).toEqual(['', 'things', id]);
    });
    const examples = ['../admin', 'a?b=c#d', '%2e%2e', '\\', '{id}', '$&', '\r\nX: y'].map((id) => [id]);
    await fc.assert(property, { seed: 1, numRuns: 40, examples });
  });

  test.each(['', '.', '..', '\ud800'])('is refused if it is %j', async (id) => {
    const { api, send } = await target({});
    expect(await send([write('delete', { id })])).toMatchObject([{ status: 'failed' }]);
    expect(api.requests).toEqual([]);
  });
});

test('a value with a line break stays out of a header', async () => {
  const { api, send } = await target({ create: { post: '/things', headers: { Slug: '{values.name}' } } });
  expect(await send([write('create', { changes: { name: 'a\r\nX: y' } })])).toMatchObject([{ status: 'failed' }]);
  expect(api.requests).toEqual([]);
});

describe('outcomes', () => {
  test.each([
    [204, 'accepted'],
    [302, 'unknown'],
    [303, 'unknown'],
    [307, 'failed'],
    [404, 'failed'],
    [409, 'failed'],
    [412, 'stale'],
    [422, 'failed'],
    [500, 'unknown'],
    [503, 'unknown'],
  ])('%i is %s, after one request', async (status, outcome) => {
    const headers = { location: '/elsewhere', 'retry-after': 1, 'content-encoding': 'gzip' };
    const { api, send } = await target({}, () => ({ status, headers }));
    expect(await send([rename()])).toMatchObject([{ status: outcome }]);
    expect(api.lines()).toEqual(['PATCH /things/1']);
  });

  test('one refused row leaves the others accepted, and its reason is short', async () => {
    const { send } = await target({}, ({ path }) =>
      path === '/things/2' ? { status: 422, text: 'no\n'.repeat(999) } : ok(),
    );
    const answers = await send(['1', '2', '3'].map(rename));
    expect(answers.map(({ status }) => status)).toEqual(['accepted', 'failed', 'accepted']);
    expect(answers[1].reason).toMatch(/^PATCH \/things\/\{id\} answered 422: (no ){66}no…$/);
  });

  test('a reason quotes nothing when a field is sensitive', async () => {
    const records = { fields: { email: 'row.email', iban: { value: 'row.iban', sensitive: true } } };
    const { send } = await target({}, ({ text }) => ({ status: 422, text }), { records });
    const answers = await send([write('create', { changes: { iban: 'XX00' } })]);
    expect(answers).toEqual([{ status: 'failed', reason: 'POST /things answered 422' }]);
  });

  test.each([
    [{ ok: true }, { status: 'accepted' }],
    [
      { ok: false, error: 'locked' },
      { status: 'failed', reason: 'PATCH /things/{id} answered 200: locked' },
    ],
    [{}, { status: 'unknown', reason: 'PATCH /things/{id} answered 200: {}' }],
  ])('`success` reads %j', async (body, answer) => {
    const { send } = await target({ update: { ...REST.update, success: 'body.ok', reason: 'body.error' } }, () => ({
      body,
    }));
    expect(await send([rename()])).toEqual([answer]);
  });

  test("a new record's id is where `read` or `id` says, and may be lacking", async () => {
    const answer = () => ({ text: '{"thing": {"id": 9007199254740993}}', headers: { location: '/things/5' } });
    const idFrom = async (config) => (await (await target(config, answer)).send([write('create')]))[0];
    expect((await idFrom({ read: { ...REST.read, item: 'body.thing' } })).id).toBe('9007199254740993');
    expect((await idFrom({ create: { ...REST.create, id: 'headers.location.split("/")[2]' } })).id).toBe('5');
    expect(await idFrom({})).toEqual({ status: 'accepted' });
  });
});

describe('a PUT that replaces the record', () => {
  const stored = { id: 1, version: 7, type: 'person', name: 'Old', owner: 'sales' };
  const update = { put: '/things/{id}', omit: ['type'], headers: { 'If-Match': '{etag}' }, conflict: 'status == 409' };
  const answering = (status) => (request) =>
    request.method === 'GET' ? { body: stored, headers: { etag: 'W/"7"' } } : { status };

  test('sends the version and the unmanaged fields, and leaves out the forbidden one', async () => {
    const { api, send } = await target({ update }, answering(204));
    expect(await send([rename()])).toEqual([{ status: 'accepted' }]);
    const [{ body, headers }] = api.writes();
    expect([body, headers['if-match']]).toEqual([{ id: 1, version: 7, name: 'New', owner: 'sales' }, 'W/"7"']);
  });

  test('is stale on a version conflict', async () => {
    const { send } = await target({ update }, answering(409));
    expect(await send([rename()])).toMatchObject([{ status: 'stale' }]);
  });

  test('is not sent if the fresh read no longer fits the plan', async () => {
    const { api, send } = await target({ update }, answering(204));
    const stillHolds = (_write, [{ item }]) => item.name !== 'Old';
    expect(await send([rename()], { stillHolds })).toMatchObject([{ status: 'stale' }]);
    expect(api.writes()).toEqual([]);
  });
});

describe('several requests for one operation', () => {
  const create = [
    { get: '/form', as: 'form', success: 'body.open' },
    { post: '/things', headers: { 'X-Form': '{form.body.id}' } },
    { put: '/things/{id}/name', when: 'has(changes.name)', body: 'changes.name' },
  ];
  const named = () => write('create', { changes: { name: 'New' } });
  const answering = (faults) => (request) =>
    faults[request.method] ?? { body: { id: { GET: 1, POST: 2, PUT: 3 }[request.method], open: true } };

  test('go in order, see earlier answers, and are finished once begun', async () => {
    const { api, send } = await target({ create }, answering({}));
    const mayStart = () => api.writes().length === 0;
    expect(await send([named()], { mayStart })).toEqual([{ status: 'accepted', id: '2' }]);
    expect(api.lines()).toEqual(['GET /form', 'POST /things', 'PUT /things/2/name']);
    expect(api.requests[1].headers['x-form']).toBe('1');
  });

  test('skip one whose condition does not hold', async () => {
    const { api, send } = await target({ create }, answering({}));
    await send([write('create')]);
    expect(api.lines()).toEqual(['GET /form', 'POST /things']);
  });

  test.each([[{ body: { open: false } }], [{ status: 500 }]])(
    'fail cleanly at a first read that gives %j',
    async (GET) => {
      const { api, send } = await target({ create }, answering({ GET }));
      expect(await send([named()])).toMatchObject([{ status: 'failed' }]);
      expect(api.writes()).toEqual([]);
    },
  );

  test('are unknown when only some went through', async () => {
    const { send } = await target({ create }, answering({ PUT: { status: 422 } }));
    expect(await send([named()])).toMatchObject([{ status: 'unknown', id: '2' }]);
  });

  test('fail when none covers the change', async () => {
    const { api, send } = await target({ update: [{ ...REST.update, when: 'has(changes.email)' }] });
    expect(await send([rename()])).toMatchObject([{ status: 'failed' }]);
    expect(api.requests).toEqual([]);
  });
});

describe('batches', () => {
  const create = {
    post: '/batch',
    batch: 2,
    success: 'body[index].ok',
    id: 'body[index].id',
    reason: 'body[index].why',
  };
  const writes = ['a', 'bad', 'c'].map((name) => write('create', { changes: { name } }));

  test('give each record its own outcome', async () => {
    const { api, send } = await target({ create }, ({ body }) => ({
      status: 207,
      body: body.map(({ name }) => (name === 'bad' ? { ok: false, why: 'taken' } : { ok: true, id: name })),
    }));
    expect(await send(writes)).toEqual([
      { status: 'accepted', id: 'a' },
      { status: 'failed', reason: 'POST /batch answered 207: taken' },
      { status: 'accepted', id: 'c' },
    ]);
    expect(api.requests).toHaveLength(2);
  });

  test('leave out of each record what `omit` names', async () => {
    const { api, send } = await target({ create: { post: '/batch', batch: 2, omit: ['type'] } });
    await send([write('create', { changes: { name: 'a', type: 'person' } })]);
    expect(api.requests[0].body).toEqual([{ name: 'a' }]);
  });

  test('leave unknown a record that the answer does not mention', async () => {
    const { send } = await target({ create }, () => ({ body: [{ ok: true }] }));
    expect((await send(writes)).map(({ status }) => status)).toEqual(['accepted', 'unknown', 'accepted']);
  });
});

test('nothing more leaves once the wave says stop', async () => {
  const { api, send } = await target({ concurrency: 1 });
  const answers = await send(['1', '2', '3'].map(rename), { mayStart: () => api.requests.length === 0 });
  expect(answers).toEqual([{ status: 'accepted' }, undefined, undefined]);
  expect(api.requests).toHaveLength(1);
});
