import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Harness, Row, Target } from './harness.ts';
import { operationsOf, startTrial } from './trial.ts';

const row = (code, note = 'first', amount = '10'): Row => ({ code, note, amount });

const AWKWARD = [
  row('markup', '``` | <!-- @team --> <b>&amp;</b> \u202e ::error::x ##[x]', '9007199254740993'),
  row('quotes', `'); drop table items; -- "\\N" $1 %s {id} $(id) ?a=b&c#d`, '123456789012345678901234.000001'),
  row('lines', 'one\n.\nBcc: nobody@example.com\n\n\ttab \nFrom here', '-0.1'),
  row('unicode', 'cafe\u0301 caf\u00e9 😀 日本語 \u2028 end', '0'),
  row('constructor', '01067', '1.005'),
  row('null', 'null', '100000'),
];

function expectEnded(run, code, statuses) {
  expect({ code: run.code, statuses: run.statuses }, run.output).toEqual({ code, statuses });
}

/** For every target, whether it syncs or appends. */
function newRecords(start: () => Promise<Target>) {
  test('a dry run changes nothing; then awkward text and long numbers arrive exactly, once', async () => {
    const { world, withoutWriting, expectSettled } = await startTrial(start, AWKWARD);
    expect((await withoutWriting(() => world.plan())).operations).toHaveLength(AWKWARD.length);
    expectEnded(
      await world.cycle(),
      0,
      AWKWARD.map(() => 'verified'),
    );
    expectEnded(await withoutWriting(() => world.apply()), 0, []);
    await expectSettled(AWKWARD);
  });

  test('a lost answer is settled by reading, and the write is not sent again', async () => {
    const { target, world, expectSettled } = await startTrial(start, [row('a')]);
    await target.loseNextAnswer();
    expectEnded(await world.cycle(), 0, ['verified']);
    await expectSettled([row('a')]);
  });

  test('a write that is accepted but not stored is a mismatch, until a person approves it again', async () => {
    const { target, world, expectSettled } = await startTrial(start, [row('a')]);
    await target.dropNextWrite();
    expectEnded(await world.cycle(), 4, ['mismatch']);
    expect(await target.rows()).toEqual([]);
    expectEnded(await world.cycle(), 0, ['verified']);
    await expectSettled([row('a')]);
  });
}

function appends(start: () => Promise<Target>) {
  test('undo says that an append cannot be taken back', async () => {
    const { world, withoutWriting, expectSettled } = await startTrial(start, [row('a')]);
    const { id } = await world.cycle();
    const undo = await withoutWriting(() => world.offer(['undo', id]));
    expect(undo).toMatchObject({ code: 3, plans: [], leftOut: [{ key: 'a', cause: 'cannot-undo' }] });
    await expectSettled([row('a')]);
  });
}

function changes(start: () => Promise<Target>) {
  test('one plan deletes, creates and updates, keeps an unmanaged edit, and can be undone', async (context) => {
    const before = [row('changed'), row('gone'), row('same')];
    const after = [row('changed', 'second', '20.5'), row('new'), row('same')];
    const { target, world, kinds, holding, withoutWriting, expectSettled } = await startTrial(start, after);
    context.skip(!['create', 'update', 'delete'].every((kind) => kinds.includes(kind)), 'not among its capabilities');
    await holding(...before);

    const dryRun = await withoutWriting(() => world.plan());
    expect(dryRun.operations.map(({ op }) => op)).toEqual(['delete', 'create', 'update']);
    const { plan } = await withoutWriting(() => world.propose());
    await world.approve(plan);
    const editIsKept = await target.records.editUnmanaged('changed');
    expectEnded(await world.apply(), 0, ['verified', 'verified', 'verified']);
    await expectSettled(after);

    expectEnded(await world.undo(plan.id), 0, ['verified', 'verified', 'verified']);
    expect(await editIsKept()).toBe(true);
    await expectSettled(before);
  });

  test('one stale record refuses the whole plan, and the next plan starts from the edit', async (context) => {
    const after = [row('a', 'second'), row('b', 'second')];
    const { world, kinds, holding, withoutWriting, expectSettled } = await startTrial(start, after);
    context.skip(!kinds.includes('update'), 'not among its capabilities');
    await holding(row('a'), row('b'));
    await world.approve((await world.propose()).plan);
    await holding(row('b', 'edited meanwhile'));
    expect(await withoutWriting(() => world.apply())).toMatchObject({ code: 3, codes: ['stale'] });

    const next = await world.cycle();
    expectEnded(next, 0, ['verified', 'verified']);
    expect(JSON.stringify(next.outcomes[1].before)).toContain('edited meanwhile');
    await expectSettled(after);
  });
}

/** Declares the cases that an adapter must pass. */
export function conformance({ start, startAppending, close }: Harness) {
  if (close) afterAll(close);

  test('the harness covers each mode that the adapter declares', async () => {
    const target = await (start ?? startAppending)();
    onTestFinished(() => target.stop());
    const uncovered = operationsOf(target).filter((kind) => !(kind === 'append' ? startAppending : start));
    expect(uncovered).toEqual([]);
  });
  if (start) {
    describe('syncing', () => {
      newRecords(start);
      changes(start);
    });
  }
  if (startAppending) {
    describe('appending', () => {
      newRecords(startAppending);
      appends(startAppending);
    });
  }
}
