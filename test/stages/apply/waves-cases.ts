import { describe, expect, test } from 'vitest';
import { takeSnapshot } from '../../../runner/stages/apply/snapshot.ts';
import { fateOf, Waves } from '../../../runner/stages/apply/waves.ts';
import { Clearance } from '../../../runner/stages/gate/clearance.ts';
import { StillClock } from '../../support/fast/clock.ts';
import { APPENDING, append, create, factsWith, item, update } from '../../support/fast/facts.ts';
import { Table } from '../../support/fast/table.ts';

const updates = (count) => Array.from({ length: count }, (_, index) => update(`k${10 + index}`));
const FAILED = { status: 'failed', reason: 'no' };
const STALE = { status: 'stale', reason: 'its version moved' };

/** Sends the operations. `arrange` may change the table, the clock and what the waves are given. */
async function send(operations, arrange = () => {}, spec = {}) {
  const facts = factsWith({ operations, spec: { verify: { within: '0ms' }, ...spec } });
  const table = new Table(operations.flatMap(({ id }) => (id ? [item(id)] : [])));
  const [clock, controller, progress] = [new StillClock(), new AbortController(), []];
  const writing = {
    spec: facts.spec,
    planId: 'plan',
    reader: table,
    writer: table,
    clock,
    signal: controller.signal,
    clearance: Clearance.grant(facts),
    transactional: false,
    lastStart: clock.monotonic() + 60_000,
    withdrawal: async () => undefined,
    progress: (text) => progress.push(text),
  };
  const waves = new Waves(writing, await takeSnapshot(clock, async () => facts.live, true));
  /** Gives these answers in turn. A gap, and every write after them, is stored. */
  const answers = (...list) => {
    table.answer = (write) => list.shift() ?? table.store(write);
  };
  arrange({ table, clock, controller, writing, answers });
  await waves.run(operations);
  const fates = operations.map(({ key }) => waves.fates.get(key));
  const sizes = table.waves.map(({ length }) => length);
  return { table, progress, fates, sizes, stop: waves.stop, statuses: fates.map((fate) => fate?.status) };
}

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

  test('are one for a transaction, however old the read, and stay one if it must be offered again', async () => {
    const { sizes, table } = await send(updates(3), ({ writing, clock, table }) => {
      Object.assign(writing, { transactional: true });
      clock.elapsed += 10_000;
      table.write = async () => delete table.write;
    });
    expect([sizes, table.reads.length]).toEqual([[3], 1]);
  });
});

describe('the read that a write relies on', () => {
  const aged = (by) => (scene) => {
    scene.clock.elapsed += by;
    scene.table.rows.get('k10').seats = 11;
  };

  test('is made again when it has under a second left', async () => {
    expect((await send(updates(1), aged(4000))).statuses).toEqual(['verified']);
    const { fates, table } = await send(updates(1), aged(4001));
    expect([fates[0].stale, table.waves]).toEqual([true, []]);
  });

  test('is made for each wave from then on, and one stale record holds back its whole wave', async () => {
    const { statuses, table } = await send(updates(3), ({ clock, table }) => {
      clock.elapsed += 4001;
      table.rows.get('k12').seats = 11;
    });
    expect(statuses).toEqual(['verified', undefined, 'skipped']);
    expect([table.waves, table.reads]).toEqual([[['k10']], [['k10'], ['k10'], ['k11', 'k12']]]);
  });

  test('leaves out only the stale record with `onStale: skip`', async () => {
    const { table, statuses } = await send(updates(2), aged(4001), { onStale: 'skip' });
    expect([statuses, table.waves]).toEqual([['skipped', 'verified'], [['k11']]]);
  });

  test('is not made for an append', async () => {
    const { table } = await send([append()], ({ clock }) => clock.sleep(4001), APPENDING);
    expect(table.reads).toHaveLength(1);
  });

  test('serves for five seconds, and waves shrink to what fits into them', async () => {
    const { sizes, table } = await send(updates(12), ({ table, clock }) => {
      table.answer = (write) => {
        if (write.key !== 'k10') clock.elapsed += 2500;
        return table.store(write);
      };
    });
    expect(sizes).toEqual([1, 3, 3, 3, 2]);
    expect(table.reads[2]).toEqual(table.waves[2]);
    const stalled = await send(updates(3), ({ table }) => {
      table.write = async () => delete table.write;
    });
    expect(stalled.sizes).toEqual([1, 2]);
  });

  test('serves for two seconds more when it was slow itself, unless it was the whole list', async () => {
    const clock = new StillClock();
    const left = async (isWhole) =>
      (await takeSnapshot(clock, () => clock.sleep(30_000), isWhole)).goodUntil - clock.monotonic();
    expect([await left(false), await left(true)]).toEqual([2000, -25_000]);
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
