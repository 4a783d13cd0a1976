import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { idsUpTo, numbered, open, serve } from './support.ts';

async function listing(list, answer, target = {}) {
  const api = await serve(answer);
  return { api, ...(await open({ baseUrl: api.url, list: { get: '/things', ...list }, ...target })) };
}

/** Each kind of paging: the spec's `list`, and a server that gives at most `size` records whatever is asked. */
const KINDS = {
  'a Link header': [
    { paging: { type: 'link' } },
    (all, size, { query: { page = 1 } }) => {
      const last = Math.ceil(all.length / size);
      const links = `</things?page=${+page + 1}&q=a,b>; title="a, <b>"; rel="next", </things?page=${last}&q=a,b>; rel=last`;
      return { body: all.slice((page - 1) * size, page * size), headers: page < last ? { link: links } : {} };
    },
  ],
  'a link in the body': [
    { items: 'body.value', paging: { type: 'link', next: 'body.next' } },
    (all, size, { query: { skip = 0 } }) => {
      const end = +skip + size;
      return { body: { value: all.slice(skip, end), next: end < all.length ? `/things?skip=${end}` : null } };
    },
  ],
  'a cursor': [
    { items: 'body.data', paging: { type: 'cursor', param: 'after', next: 'body.?paging.?next' } },
    (all, size, { query: { after = '0' } }) => {
      const end = Number.parseInt(after, 10) + size;
      return {
        body: { data: all.slice(end - size, end), ...(end < all.length && { paging: { next: `${end}+/=&` } }) },
      };
    },
  ],
  'pages without a total': [
    { get: '/things?per_page=1000', paging: { type: 'page' } },
    (all, size, { query: { page } }) => ({ body: all.slice((page - 1) * size, page * size) }),
  ],
  'offsets with a total': [
    { get: '/things?limit=1000', items: 'body.rows', paging: { type: 'offset', total: 'body.total' } },
    (all, size, { query: { offset } }) => ({ body: { rows: all.slice(offset, +offset + size), total: all.length } }),
  ],
  'a search by POST': [
    {
      get: undefined,
      post: '/search',
      body: '{"page": {"size": 1000}}',
      paging: { type: 'page', param: 'page.n', start: 0 },
    },
    (all, size, { body: { page } }) => ({
      body: all.slice(page.n * size, (page.n + 1) * size),
      headers: { 'x-total-count': all.length },
    }),
  ],
};

test.each(Object.keys(KINDS))('reads everything through %s, however the server caps a page', async (kind) => {
  const [list, answer] = KINDS[kind];
  let [all, size] = [[], 1];
  const { ids } = await listing(list, (request) => answer(all, size, request));
  const property = fc.asyncProperty(fc.nat(12), fc.integer({ min: 1, max: 5 }), async (count, cap) => {
    [all, size] = [numbered(count), cap];
    expect(await ids()).toEqual(idsUpTo(count));
  });
  await fc.assert(property, { seed: 1, numRuns: 15, examples: [[0, 2]] });
});

test.each(['a Link header', 'offsets with a total'])('fetches %s side by side, within the bound', async (kind) => {
  const [list, answer] = KINDS[kind];
  const waiting = [];
  let most = 0;
  const { api, ids } = await listing(
    list,
    async (request) => {
      // After the first page, an answer comes only once three requests are open together.
      if (api.requests.length > 1) {
        await new Promise((resolve) => {
          most = Math.max(most, waiting.push(resolve));
          if (waiting.length === 3) setTimeout(() => waiting.splice(0).map((release) => release()), 5);
        });
      }
      return answer(numbered(10), 1, request);
    },
    { concurrency: 3 },
  );
  expect(await ids()).toEqual(idsUpTo(10));
  expect([api.requests.length, most]).toEqual([10, 3]);
});

test('reads on when a page in the middle is short', async () => {
  const all = numbered(7);
  const { ids } = await listing(KINDS['offsets with a total'][0], ({ query: { offset } }) => ({
    body: { rows: all.slice(offset, +offset + (offset === '2' ? 1 : 2)), total: 7 },
  }));
  expect(await ids()).toEqual(idsUpTo(7));
});

test('reads on past a page that `where` empties', async () => {
  const [list, answer] = KINDS['pages without a total'];
  const { ids } = await listing({ ...list, where: 'item.id > 4' }, (request) => answer(numbered(6), 2, request));
  expect(await ids()).toEqual(['5', '6']);
});

describe('an incomplete read is an outage, never a short list', () => {
  const cursor = { items: 'body.data', paging: { type: 'cursor', next: 'body.?next' } };
  const offset = { paging: { type: 'offset' } };
  const total = (count) => ({ 'x-total-count': count });
  const cutOff = (_request, response) => {
    response.writeHead(200, { 'content-length': 100 }).write('[{"id": 1}]', () => response.destroy());
  };
  test.each([
    ['a repeating cursor', cursor, () => ({ body: { data: [], next: 'a' } }), 'read already'],
    ['a cursor that is a flag', cursor, () => ({ body: { data: [], next: true } }), 'neither text nor a number'],
    ['an ignored page parameter', { paging: { type: 'page' } }, () => ({ body: numbered(2) }), 'came twice'],
    [
      'a total that is not met',
      offset,
      ({ query }) => ({ body: numbered(query.offset === '0' ? 2 : 0), headers: total(3) }),
      '2 records came, of a total of 3',
    ],
    ['more than the total', offset, () => ({ body: numbered(3), headers: total(2) }), '3 records came'],
    ['too many pages', offset, () => ({ body: numbered(1), headers: total(1e9) }), 'more than 20,000 pages'],
    [
      'a later page that fails',
      offset,
      ({ query }) => (query.offset === '2' ? { status: 500 } : { body: [{ id: query.offset }], headers: total(4) }),
      'answered 500',
    ],
    ['an error under 200', {}, () => ({ body: { error: 'x' } }), '`body` is not a list; it says: x'],
    ['an error in place of the wrapper', cursor, () => ({ body: { error: 'x' } }), 'it says: x'],
    ['a false `success`', { items: 'body.data', success: 'body.ok' }, () => ({ body: { ok: false, data: [] } }), '200'],
    ['an empty body', {}, () => ({ status: 204 }), 'not a list'],
    ['a sign-in page', {}, () => ({ text: '<html>' }), 'other than whole JSON'],
    ['half a document', {}, () => ({ text: '[{"id": 1},' }), 'other than whole JSON'],
    ['bytes that are not UTF-8', {}, () => ({ text: Buffer.from('[{"id": "é"}]', 'latin1') }), 'other than whole JSON'],
    ['deep nesting', {}, () => ({ text: '['.repeat(100_000) }), 'deeper than 100 levels'],
    ['a cut-off body', {}, cutOff, 'cut off'],
    ['a record without an id', {}, () => ({ body: [{ id: null }] }), 'has no id'],
    ['a list of other things', {}, () => ({ body: ['a'] }), 'not an object'],
    [
      'undeclared paging in the body',
      { items: 'body.data' },
      () => ({ body: { data: [], additional_data: { next_cursor: 'a' } } }),
      '`additional_data.next_cursor` announces more pages',
    ],
    [
      'an undeclared total in the body',
      { items: 'body.time_entries' },
      () => ({ body: { time_entries: numbered(25), total_count: 26 } }),
      '`total_count` announces more pages',
    ],
    ['a misspelt cursor', cursor, () => ({ body: { data: [], paging: { next: 'a' } } }), '`paging.next` announces'],
    ['a count of pages', { items: 'body.data' }, () => ({ body: { data: [], meta: { last_page: 2 } } }), 'last_page'],
    ['a partial answer', {}, () => ({ status: 206, body: numbered(1) }), '`status` announces'],
    [
      'a link that is no text',
      { items: 'body.data', paging: { type: 'link', next: 'body.next' } },
      () => ({ body: { data: [], next: { href: '/things?page=2' } } }),
      'is not text',
    ],
    [
      'a search that the API caps',
      { items: 'body.items', paging: { type: 'link' } },
      ({ query: { page = 1 } }) => ({
        body: { items: [{ id: page }], total_count: 3 },
        headers: page === 1 ? { link: '</things?page=2>; rel=next' } : {},
      }),
      '`total_count` announces',
    ],
    [
      'pages that count from 0',
      { items: 'body.data', paging: { type: 'page' } },
      ({ query }) => ({ body: { data: numbered(2).slice(query.page, +query.page + 1), totalElements: 2 } }),
      '`totalElements` announces',
    ],
    [
      'link paging for an API with cursors',
      { items: 'body.data', paging: { type: 'link' } },
      () => ({ body: { data: [], has_more: true } }),
      '`has_more` announces more pages',
    ],
  ])('%s', async (_name, list, answer, message) => {
    const { ids } = await listing(list, answer);
    const error = await ids().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OutageError);
    expect(error.message).toContain(message);
  });

  test('a small answer that unpacks to a huge one', async () => {
    const text = Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(2 ** 20, ' '))));
    const { api, ids } = await listing({}, () => ({ text, headers: { 'content-encoding': 'gzip' } }));
    await expect(ids()).rejects.toThrow('larger than 128 MiB');
    expect(api.requests).toHaveLength(1);
  });
});

test('`type: none` takes one answer for the whole', async () => {
  const list = { items: 'body.data', paging: { type: 'none' } };
  const { ids } = await listing(list, () => ({ body: { data: numbered(1), next: 'a field of its own' } }));
  expect(await ids()).toEqual(['1']);
});

test('keeps every digit, through gzip and a byte order mark', async () => {
  const text = gzipSync('\uFEFF[{"id": 9007199254740993, "amount": 12345678901234567890.123456}]');
  const { reader } = await listing({}, () => ({ text, headers: { 'content-encoding': 'gzip' } }));
  const [{ id, item }] = await reader.list([]);
  expect([id, item.amount.toFixed()]).toEqual(['9007199254740993', '12345678901234567890.123456']);
});
