import { describe, expect, test } from 'vitest';
import { fateOf } from '../../../runner/stages/apply/outcomes.ts';
import { create, item } from '../../support/fast/facts.ts';
import { send, updates } from '../../support/fast/waves.ts';

const FAILED = { status: 'failed', reason: 'no' };
const STALE = { status: 'stale', reason: 'its version moved' };

describe('waves', () => {
  test('grow tenfold from one, each read back before the next', async () => {
    let asked = 0;
    const arrange = ({ writing }) => Object.assign(writing, { withdrawal: async () => void asked++ });
    const { sizes, statuses, stop, table, progress } = await send(updates(13), arrange);
    expect({ sizes, stop, asked }).toEqual({ sizes: [1, 10, 2], stop: undefined, asked: 2 });
    expect(table.reads).toEqual(table.waves);
    expect(statuses).toEqual(Array(13).fill('verified'));
    expect(progress).toHaveLength(3);
  });

  test('grow only after a verified write', async () => {
    const { sizes, fates } = await send(updates(24), ({ answers }) => answers(FAILED, undefined, FAILED));
    expect(sizes).toEqual([1, 1, 10, 12]);
    expect(fates[0]).toEqual(FAILED);
  });

  test('stop at a mismatch', async () => {
    const { statuses, stop } = await send(updates(2), ({ answers }) => answers({ status: 'accepted' }));
    expect([statuses, stop.cause]).toEqual([['mismatch', undefined], 'mismatch']);
  });

  test('stop within a wave after five failures in a row, counting lost answers and no stale record', async () => {
    const four = [FAILED, { status: 'unknown', reason: 'no answer' }, FAILED, FAILED];
    const arrange = ({ answers }) => answers(...four, undefined, ...four, STALE, FAILED);
    const { sizes, stop } = await send(updates(20), arrange, { onStale: 'skip' });
    expect([sizes, stop.cause]).toEqual([[1, 1, 1, 1, 1, 6], 'failures']);
  });

  test('read a new record back by the id in its answer', async () => {
    const { table, fates } = await send([create()], ({ table }) => {
      table.answer = (write) => table.store({ ...write, id: '7' });
    });
    expect([table.reads, fates[0].id]).toEqual([[['7']], '7']);
  });

  test.each([
    ['a signal', ({ controller }) => controller.abort(), 'interrupted'],
    ["the claim's end", ({ clock }) => clock.sleep(60_001), 'interrupted'],
    ['a withdrawal', ({ writing }) => Object.assign(writing, { withdrawal: async () => 'reverted' }), 'withdrawn'],
  ])('verify the write in flight and start no other after %s', async (_, happen, cause) => {
    const { statuses, stop, table } = await send(updates(2), (scene) => {
      scene.table.answer = (write) => {
        happen(scene);
        return scene.table.store(write);
      };
    });
    expect([statuses, stop.cause]).toEqual([['verified', undefined], cause]);
    expect([table.waves, table.reads]).toEqual([[['k10']], [['k10']]]);
  });

  test('are not stopped by a signal during the last write', async () => {
    const { statuses, stop } = await send(updates(1), ({ table, controller }) => {
      table.answer = (write) => {
        controller.abort();
        return table.store(write);
      };
    });
    expect([statuses, stop]).toEqual([['verified'], undefined]);
  });

  test('may start at the last moment', async () => {
    expect((await send(updates(1), ({ clock }) => clock.sleep(60_000))).statuses).toEqual(['verified']);
  });

  test('settle by reading what a write half left unanswered when it threw', async () => {
    const { fates, stop } = await send(updates(3), ({ table }) => {
      table.answer = (write) => {
        const answer = table.store(write);
        return write.key === 'k11' ? Promise.reject(new Error('broken')) : answer;
      };
    });
    expect(fates.map(({ status }) => status)).toEqual(['verified', 'verified', 'unknown']);
    expect(fates[2].reason).toMatch(/^broken; the target holds/);
    expect(stop).toEqual({ cause: 'interrupted', reason: 'broken' });
  });

  test('call nothing verified when the readback itself breaks', async () => {
    const { fates, stop } = await send(updates(2), ({ table }) => {
      table.beforeRead = () => Promise.reject(new TypeError('a bug'));
    });
    expect(fates).toEqual([{ status: 'mismatch', id: 'k10', reason: 'it was not read back' }, undefined]);
    expect(stop).toEqual({ cause: 'interrupted', reason: 'a bug' });
  });

  test("stop at a record that the target's own check finds changed, unless it may be skipped", async () => {
    const { fates, stop } = await send(updates(2), ({ answers }) => answers(STALE));
    expect(fates).toEqual([{ status: 'skipped', stale: true, reason: STALE.reason }, undefined]);
    expect(stop.cause).toBe('stale');
    const skipping = await send(updates(2), ({ answers }) => answers(STALE), { onStale: 'skip' });
    expect(skipping.statuses).toEqual(['skipped', 'verified']);
  });

  test('are not used up by records that the gate found stale', async () => {
    const live = [item('k20'), item('k21')];
    const { progress, statuses } = await send(updates(12), undefined, { onStale: 'skip' }, { live });
    expect(statuses).toEqual([...Array(10).fill('skipped'), 'verified', 'verified']);
    expect(progress).toHaveLength(2);
  });

  test('are one for a transaction, however old the read, and stay one if it must be offered again', async () => {
    const { sizes, table } = await send(updates(3), ({ writing, clock, table }) => {
      Object.assign(writing, { transactional: true });
      clock.elapsed += 10_000;
      table.write = async () => delete table.write;
    });
    expect([sizes, table.reads.length]).toEqual([[3], 1]);
  });
});

describe("a write's fate", () => {
  const unseen = { matches: false, read: null, reason: 'not found' };
  test.each([
    [
      { status: 'accepted', id: '1' },
      { matches: true, id: '2', read: {} },
      { status: 'verified', id: '2', read: {} },
    ],
    [{ status: 'accepted', id: '1' }, unseen, { status: 'mismatch', id: '1', read: null, reason: 'not found' }],
    [{ status: 'unknown', reason: 'lost' }, unseen, { status: 'unknown', read: null, reason: 'lost; not found' }],
    [undefined, unseen, { status: 'unknown', read: null, reason: 'not found' }],
  ])('after the answer %j and the sighting %j', (answer, sighting, fate) => {
    expect(fateOf(answer, sighting)).toEqual(fate);
  });
});
