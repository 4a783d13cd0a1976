import { describe, expect, test } from 'vitest';
import { InputError, OutageError } from '../../runner/model/errors.ts';
import { Live } from '../../runner/model/live.ts';
import { readBack, readLive, sight } from '../../runner/stages/verify.ts';
import { StillClock } from '../support/fast/clock.ts';
import { append, contact, create, item, remove, specWith, update } from '../support/fast/facts.ts';
import { Table } from '../support/fast/table.ts';

function reading(items, document) {
  const [reader, clock, controller] = [new Table(items), new StillClock(), new AbortController()];
  const readback = { spec: specWith(document), planId: 'plan', reader, clock, signal: controller.signal };
  const read = async (operations, verifyWithin = 0, first) =>
    Object.fromEntries(await readBack({ ...readback, spec: { ...readback.spec, verifyWithin } }, operations, first));
  return { reader, clock, controller, read, readback };
}

const DONE = { seats: 20 };
const match = (id, read) => ({ matches: true, id, read });
const miss = (text, rest) => ({ matches: false, reason: expect.stringMatching(text), ...rest });
const SENSITIVE = { fields: { name: { value: 'row.name', sensitive: true } } };
const SCOPED = { records: { scope: 'item.seats == 1' } };
const BOTH = update('a', { name: 'Eve', seats: 20 });

describe('the readback of', () => {
  test.each([
    ['an update', update(), [item('a', DONE)], match('a', DONE)],
    [
      'an update, whatever became of unmanaged fields',
      update(),
      [item('a', { ...DONE, owner: 'Eve' })],
      match('a', DONE),
    ],
    [
      'an update that cleared another field',
      update(),
      [item('a', { ...DONE, name: null })],
      miss(/^name changed too/, { id: 'a', read: { ...DONE, name: null } }),
    ],
    ['a clear', update('a', { name: null }), [item('a', { name: null })], match('a', { name: null })],
    [
      'a clear that was ignored',
      update('a', { name: null }),
      [item('a')],
      miss(/name$/, { id: 'a', read: { name: 'Ada' } }),
    ],
    [
      'values that were not stored',
      BOTH,
      [item('a')],
      miss(/for name, seats$/, { id: 'a', read: { name: 'Ada', seats: 10 } }),
    ],
    ['a record that has another key now', update(), [item('b', DONE, 'a')], miss(/the key$/, { id: 'a', read: DONE })],
    [
      'a record that is gone, though its key is there',
      update(),
      [item('a', DONE, '7')],
      miss(/not found/, { read: null }),
    ],
    ['a create, by key', create(), [item('n', {}, '7')], match('7', contact('n'))],
    [
      'a create outside the scope',
      { ...create(), id: 'n' },
      [item('n')],
      miss(/scope/, { id: 'n', read: contact('n') }),
      SCOPED,
    ],
    ['an update that leaves the scope', update(), [item('a', DONE)], match('a', DONE), SCOPED],
    [
      'a create that leaves a field to the target',
      { ...create(), after: { code: 'n' }, changed: ['code'] },
      [item('n')],
      match('n', { code: 'n' }),
    ],
    ['a create that is missing', create(), [], miss(/not found/, { read: null })],
    ['a create that is there twice', create(), [item('n'), item('n', {}, '7')], miss(/2 records/)],
    ['an append, by the id in its answer', { ...append(), id: '7' }, [item('n', {}, '7')], match('7', contact('n'))],
    ['an append, which a like record does not prove', append(), [item('n')], miss(/not found/, { read: null })],
    ['a delete', remove(), [], { matches: true, read: null }],
    ['a delete whose id has gone to another record', remove(), [item('b', {}, 'a')], { matches: true, read: null }],
    ['a delete that was ignored', remove(), [item('a')], miss(/still there/)],
    ['a sensitive value, which is not kept', BOTH, [item('a', { name: 'Eve', ...DONE })], match('a', DONE), SENSITIVE],
    ['a wrong sensitive value', BOTH, [item('a', DONE)], miss(/name$/, { id: 'a', read: DONE }), SENSITIVE],
  ])('%s', async (_, operation, items, sighting, document) => {
    const { reader, read } = reading(items, document);
    // A reader may bring other records along.
    reader.read = () => reader.list();
    expect(await read([operation])).toEqual({ [operation.key]: sighting });
  });

  test('an update long after, whatever has become of the fields that it did not write', async () => {
    const { readback } = reading([item('a', { ...DONE, name: 'Eve' })]);
    expect(sight(readback, await readLive(readback, [update()]), update(), false)).toEqual(match('a', DONE));
  });

  test('an append, by its token', async () => {
    const { reader, read } = reading();
    reader.read = async ([{ token }]) => [item('n', {}, token)];
    expect((await read([append()])).n.matches).toBe(true);
  });
});

describe('waiting for a readback', () => {
  test('takes no read for nothing, and no pause after a match', async () => {
    const { reader, clock, read } = reading([item('a', DONE)]);
    await read([], 1000);
    await read([update()], 1000);
    expect([reader.reads, clock.sleeps]).toEqual([[['a']], []]);
  });

  test('doubles its pauses, reads only what has not matched, and reads last at the deadline', async () => {
    const { reader, clock, read } = reading([item('a', DONE), item('b')]);
    expect(await read([update('a'), update('b')], 1000)).toMatchObject({ a: { matches: true }, b: { matches: false } });
    expect(clock.sleeps).toEqual([100, 200, 400, 300]);
    expect(reader.reads).toEqual([['a', 'b'], ['b'], ['b'], ['b'], ['b']]);
  });

  test.each([new OutageError('target', 'it is down'), new InputError({ message: 'it is down' })])(
    'takes a read that fails for no match, and tries again',
    async (error) => {
      const { reader, clock, read } = reading([item('a', DONE)]);
      reader.beforeRead = () => (clock.elapsed < 100 ? Promise.reject(error) : undefined);
      expect(await read([update()])).toEqual({ a: miss(/failed: it is down/) });
      expect(await read([update()], 1000)).toEqual({ a: match('a', DONE) });
    },
  );

  test("starts with the caller's read, and makes its own only for what that does not show", async () => {
    const { reader, read, readback } = reading([item('a', DONE), item('b', DONE)]);
    const first = new Live(readback.spec, [item('a', DONE), item('b')]);
    expect(await read([update('a'), update('b')], 1000, first)).toEqual({ a: match('a', DONE), b: match('b', DONE) });
    expect(reader.reads).toEqual([['b']]);
  });

  test('keeps what it saw when a later read fails', async () => {
    const { reader, clock, read } = reading([item('a')]);
    reader.beforeRead = () => (clock.elapsed > 0 ? Promise.reject(new OutageError('target', 'down')) : undefined);
    expect((await read([update()], 100)).a.read).toEqual({ seats: 10 });
  });

  test('lets a bug through, and ends at a signal', async () => {
    const { reader, clock, controller, read } = reading();
    reader.beforeRead = () => Promise.reject(new TypeError('a bug'));
    await expect(read([update()], 1000)).rejects.toThrow('a bug');
    controller.abort();
    expect(await read([update()], 1000)).toEqual({ a: miss(/was stopped/) });
    expect(clock.sleeps).toEqual([]);
  });
});
