import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { open, serve, write } from './support.ts';

const REST = { list: { get: '/things' }, create: { post: '/things' } };
const keyed = { create: { post: '/things', idempotencyKey: 'Idempotency-Key' } };
const fine = { body: [] };
const quotaLeft = { 'x-ratelimit-remaining': '4000', 'x-ratelimit-reset': Date.UTC(2026, 0, 1, 1) / 1000 };
const hangUp = ({ socket }) => void socket.destroy();

/** The server gives these answers in turn, and the last one from then on. */
async function target(answers, config = {}) {
  const api = await serve((request) => {
    const answer = answers[Math.min(api.requests.length, answers.length) - 1];
    return typeof answer === 'function' ? answer(request) : answer;
  });
  const opened = await open({ baseUrl: api.url, ...REST, ...config });
  return { api, ...opened, create: async (wave) => (await opened.send([write('create')], wave))[0] };
}

describe('a throttled write', () => {
  test.each([
    [429, { 'retry-after': '7' }, 7000],
    [429, { 'retry-after': 'Thu, 01 Jan 2026 00:00:09 GMT' }, 9000],
    [429, {}, 1000],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': Date.UTC(2026, 0, 1) / 1000 + 30 }, 30_000],
    [429, { 'x-ratelimit-reset': Date.UTC(2026, 0, 1) + 20_000 }, 20_000],
    [429, { 'x-ratelimit-reset': 8 }, 8000],
    [429, quotaLeft, 60_000],
    [429, { ...quotaLeft, 'x-ratelimit-reset': 1 }, 1000],
    [403, quotaLeft, 60_000, { message: 'You have exceeded a secondary rate limit.' }],
  ])('waits out %i %j', async (status, headers, wait, body = {}) => {
    const { api, clock, create } = await target([{ status, headers, body }, fine]);
    expect(await create()).toEqual({ status: 'accepted' });
    expect([clock.slept, api.requests.length]).toEqual([[wait], 2]);
  });

  test.each([
    ['the wait is too long', { 'retry-after': '3600' }, 1],
    ['it never ends', {}, 7],
  ])('fails when %s', async (_name, headers, requests) => {
    const { api, create } = await target([{ status: 429, headers }]);
    expect(await create()).toMatchObject({ status: 'failed' });
    expect(api.requests).toHaveLength(requests);
  });

  test('stays unsent if its state check has grown old during the wait', async () => {
    const { api, clock, create } = await target([{ status: 429, headers: { 'retry-after': '7' } }, fine]);
    expect(await create({ mayStart: () => clock.monotonic() < 5000 })).toBeUndefined();
    expect(api.requests).toHaveLength(1);
  });
});

describe('a write without an answer', () => {
  test('is not repeated on a connection that was used before', async () => {
    const { api, create } = await target([fine, hangUp]);
    await create();
    expect(await create()).toMatchObject({ status: 'unknown' });
    expect(api.requests.map(({ socket }) => socket === api.requests[0].socket)).toEqual([true, true]);
  });

  test('is unknown after the timeout', async () => {
    const { create } = await target([undefined], { timeout: '300ms' });
    expect(await create()).toEqual({ status: 'unknown', reason: 'POST /things: no answer within 0.3s' });
  });

  test('has failed if no connection was made', async () => {
    const { api, clock, create } = await target([fine]);
    await api.close();
    expect(await create()).toEqual({ status: 'failed', reason: 'POST /things: could not connect (ECONNREFUSED)' });
    expect(clock.slept).toEqual([250, 1000]);
  });

  test('has failed if the TLS handshake did', async () => {
    const plain = await serve(() => fine);
    const { create } = await target([], { baseUrl: plain.url.replace('http:', 'https:') });
    expect(await create()).toMatchObject({ status: 'failed', reason: expect.stringContaining('could not connect') });
    expect(plain.requests).toEqual([]);
  });

  test('is repeated under the same idempotency key, which no other write has', async () => {
    const { api, create } = await target([hangUp, { status: 502 }, fine], keyed);
    expect([await create(), await create()]).toEqual([{ status: 'accepted' }, { status: 'accepted' }]);
    const keys = api.requests.map(({ headers }) => headers['idempotency-key']);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 3]);
  });

  test('stays unknown when the repeat is refused or held back', async () => {
    const refused = await target([hangUp, { status: 409 }], keyed);
    expect(await refused.create()).toMatchObject({ status: 'unknown' });
    const held = await target([hangUp], keyed);
    expect(await held.create({ mayStart: () => held.api.requests.length === 0 })).toMatchObject({ status: 'unknown' });
  });

  test('is unknown when the run ends, and the writes behind it stay unsent', async () => {
    const { api, abort, send } = await target([() => abort()], { concurrency: 1 });
    expect(await send([write('create'), write('create')])).toMatchObject([{ status: 'unknown' }, undefined]);
    expect(api.requests).toHaveLength(1);
  });
});

test('a write does not use a connection that has been idle', async () => {
  const { api, create } = await target([fine]);
  await create();
  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 2000);
  onTestFinished(() => now.mockRestore());
  expect(await create()).toEqual({ status: 'accepted' });
  expect(api.requests[1].socket).not.toBe(api.requests[0].socket);
});

test('a read is repeated after a lost answer and a 503', async () => {
  const { clock, ids } = await target([
    hangUp,
    { status: 503, headers: { 'retry-after': '5' } },
    { body: [{ id: 1 }] },
  ]);
  expect(await ids()).toEqual(['1']);
  expect(clock.monotonic()).toBe(5250);
});

test('requests keep to the rate', async () => {
  const { clock, send } = await target([fine], { rate: { requests: 10, per: '2s' }, concurrency: 10 });
  const departures = [];
  const mayStart = () => departures.push(clock.monotonic()) > 0;
  await send([write('create'), write('create'), write('create')], { mayStart });
  expect(departures).toEqual([0, 200, 400]);
});

test('a write that was held back after its wait need not wait again', async () => {
  const { clock, create } = await target([fine], { rate: { requests: 1, per: '10s' } });
  await create();
  expect([await create({ mayStart: () => false }), await create()]).toEqual([undefined, { status: 'accepted' }]);
  expect(clock.slept).toEqual([10_000]);
});
