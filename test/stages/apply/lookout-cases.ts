import { describe, expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { APPENDING, append } from '../../support/fast/facts.ts';
import { send, updates } from '../../support/fast/waves.ts';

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
    const arrange = ({ table }) => Object.assign(table.rows.get('k12'), { seats: 11 });
    const { statuses, table } = await send(updates(3), arrange, {}, { listTime: 4001 });
    expect(statuses).toEqual(['verified', undefined, 'skipped']);
    expect([table.waves, table.reads]).toEqual([[['k10']], [['k10'], ['k10'], ['k11', 'k12']]]);
  });

  test('leaves out only the stale record with `onStale: skip`', async () => {
    const { table, statuses } = await send(updates(2), aged(4001), { onStale: 'skip' });
    expect([statuses, table.waves]).toEqual([['skipped', 'verified'], [['k11']]]);
  });

  test('is made for a wave that the last one covers only in part', async () => {
    const arrange = ({ table }) => {
      const write = table.write.bind(table);
      table.write = (wave) => write(table.waves.length === 1 ? { ...wave, writes: wave.writes.slice(0, 1) } : wave);
    };
    const { sizes, statuses } = await send(updates(12), arrange, {}, { listTime: 4001 });
    expect([sizes, statuses]).toEqual([[1, 1, 10], Array(12).fill('verified')]);
  });

  test('is not made for an append', async () => {
    const { table } = await send([append('m'), append('n')], ({ clock }) => clock.sleep(4001), APPENDING);
    expect(table.reads).toEqual([['m'], ['n']]);
  });

  test('serves for five seconds, and waves shrink to what fits into them', async () => {
    const { sizes, table } = await send(updates(12), ({ table, clock }) => {
      table.answer = (write) => {
        if (write.key !== 'k10') clock.elapsed += 2500;
        return table.store(write);
      };
    });
    expect(sizes).toEqual([1, 3, 3, 3, 2]);
    expect(table.reads[2]).toEqual([...table.waves[2], ...table.waves[3]]);
    const stalled = await send(updates(3), ({ table }) => {
      table.write = async () => delete table.write;
    });
    expect(stalled.sizes).toEqual([1, 2]);
  });

  test('serves for two seconds more when it was slow itself', async () => {
    const { sizes } = await send(updates(6), costing({ read: () => 6000, write: 1000 }), {}, { listTime: 6000 });
    expect(sizes).toEqual([1, 3, 2]);
  });
});

/** Makes each write, and each read of so many records, take time. */
function costing({ read, write }) {
  return ({ table, clock }) => {
    table.beforeRead = () => clock.sleep(read(table.reads.at(-1).length));
    table.answer = (sent) => clock.sleep(write).then(() => table.store(sent));
  };
}

describe('a readback', () => {
  const sendLate = (arrange, listTime = 4000) =>
    send(
      updates(12),
      (scene) => {
        scene.clock.elapsed += 1;
        arrange(scene);
      },
      {},
      { listTime },
    );
  const sizesOf = ({ table }) => table.reads.map(({ length }) => length);

  test("brings the next wave's records along, where the gate's read was quick enough to write on", async () => {
    expect(sizesOf(await sendLate(() => {}))).toEqual([1, 11, 11, 1]);
    expect(sizesOf(await sendLate(() => {}, 4001))).toEqual([1, 1, 10, 10, 1, 1]);
  });

  test('and so finds one of them stale', async () => {
    const { statuses, table } = await sendLate(({ table }) => Object.assign(table.rows.get('k11'), { seats: 11 }));
    expect([statuses.slice(0, 2), table.waves]).toEqual([['verified', 'skipped'], [['k10']]]);
  });

  test.each([
    ['is slow', (clock) => clock.sleep(4001), [1, 11, 10, 10, 1, 1]],
    ['fails', () => Promise.reject(new OutageError('target', 'it is down')), [1, 11, 1, 10, 10, 1, 1]],
  ])('but not again once such a read %s, which no write suffers from', async (_, happen, sizes) => {
    const sent = await sendLate(({ table, clock }) => {
      table.beforeRead = () => table.reads.length === 2 && happen(clock);
    });
    expect([sizesOf(sent), sent.statuses]).toEqual([sizes, Array(12).fill('verified')]);
  });

  test('nor after a signal, when a read that fails is the last one', async () => {
    const stopped = await sendLate(({ table, clock, controller }) => {
      table.answer = (write) => {
        controller.abort();
        clock.elapsed += 5000;
        table.beforeRead = () => Promise.reject(new OutageError('target', 'it is down'));
        return table.store(write);
      };
    });
    expect(sizesOf(stopped)).toEqual([1, 1]);
  });

  test('is not made where nothing was written, so the next wave reads only its own records', async () => {
    const failed = await sendLate(({ answers }) => answers({ status: 'failed', reason: 'no' }));
    expect(sizesOf(failed).slice(0, 2)).toEqual([1, 1]);
  });
});

describe('the cost of a plan that outlasts many reads', () => {
  /** 89 writes of a quarter second, on a target whose list takes as long as `pages` of them. */
  async function costWith(pages) {
    const requestsFor = (records) => Math.min(records, pages);
    const arrange = (scene) => {
      costing({ read: (records) => 250 * requestsFor(records), write: 250 })(scene);
      scene.writing.lastStart = Infinity;
    };
    const { table, statuses } = await send(updates(89), arrange, {}, { listTime: 250 * pages });
    expect(statuses).toEqual(Array(89).fill('verified'));
    const requests = table.reads.reduce((sum, { length }) => sum + requestsFor(length), 0);
    return { waves: table.waves.length, reads: table.reads.length, requests };
  }

  test('is one list for each wave, where the list is quick', async () => {
    expect(await costWith(10)).toEqual({ waves: 10, reads: 10, requests: 83 });
  });

  test('is little more than two requests to read each record, where it is not', async () => {
    expect((await costWith(1000)).requests).toBeLessThan(89 * 2.1);
  });
});
