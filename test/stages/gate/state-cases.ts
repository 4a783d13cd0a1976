import { describe, expect, test } from 'vitest';
import { stateCheck } from '../../../runner/stages/gate/state.ts';
import {
  APPENDING,
  append,
  codeOf,
  create,
  factsWith,
  item,
  memoryWith,
  refusalOf,
  update,
} from '../../support/fast/facts.ts';

const ADDED = { spec: APPENDING, operations: [append()], memory: memoryWith({ written: { n: { values: {} } } }) };

describe('rule 11', () => {
  test.each([
    ['is gone', { live: [] }, 'stale', /^a: it is gone.*scope$/],
    ['is out of scope', { spec: { records: { scope: 'item.name != "Ada"' } } }, 'stale', /it is gone/],
    ['has another id', { live: [item('a', {}, '7')] }, 'stale', /another record/],
    ['has a twin', { live: [item('a'), item('a', {}, '7')] }, 'ambiguous', /2 records/],
    ['was edited', { live: [item('a', { name: 'Eve', seats: 11 })] }, 'stale', /name, seats changed/],
    ['was cleared', { live: [item('a', { name: null })] }, 'stale', /name changed/],
    ['exists already', { operations: [create()], live: [item('n')] }, 'stale', /exists/],
    ['was appended before', ADDED, 'stale', /added before/],
  ])('refuses a record that %s', (_, changes, code, reason) => {
    expect(refusalOf(changes)).toMatchObject({ code, reason: expect.stringMatching(reason) });
  });

  test("goes by each field's own comparison, and passes a new append", () => {
    const spec = { fields: { name: { value: 'row.name', ignoreCase: true } } };
    expect(codeOf({ spec, live: [item('a', { name: 'ADA', owner: 'Bob' })] })).toBeUndefined();
    expect(codeOf({ spec: APPENDING, operations: [append()] })).toBeUndefined();
  });

  test('lists every stale record, and counts the others in its reason', () => {
    const operations = ['a', 'b', 'c', 'd'].map((key) => update(key));
    const reason = expect.stringMatching(/^a: .* \(and 2 more\)$/);
    expect(refusalOf({ operations, live: [item('b')] })).toMatchObject({ keys: ['a', 'c', 'd'], reason });
  });

  test('lets the plan go on with `onStale: skip`, or without a record that is set apart', () => {
    expect(codeOf({ live: [], spec: { onStale: 'skip' } })).toBeUndefined();
    const [operations, memory] = [[{ ...update(), apart: true }], memoryWith({ stale: { a: 'earlier' } })];
    expect(codeOf({ live: [], operations, memory })).toBeUndefined();
    expect([codeOf({ live: [], operations }), codeOf({ live: [], memory })]).toEqual(['stale', 'stale']);
  });

  test.each([
    ['confirm', /needs the tier confirm/],
    ['veto', /vetoed/],
  ])('finds a record stale that has come under a rule with the tier %s', (tier, reason) => {
    const spec = { tiers: { default: 'notify', rules: [{ when: 'item.vip', tier }] } };
    const facts = factsWith({ queued: true, spec, live: [item('a', { vip: true })] });
    expect(stateCheck(facts)(update(), facts.live)).toEqual({ code: 'stale', reason: expect.stringMatching(reason) });
  });

  test.each(['before.name == "ADA"', 'after.name == "ADA" && after.seats == 20', 'plan[0].before.name == "ADA"'])(
    "goes by the target's spelling in %s",
    (when) => {
      const spec = {
        fields: { name: { value: 'row.name', ignoreCase: true } },
        tiers: { rules: [{ when, tier: 'veto' }] },
      };
      expect(codeOf({ spec })).toBeUndefined();
      expect(codeOf({ spec, live: [item('a', { name: 'ADA' })] })).toBe('stale');
    },
  );

  test.each([
    ['updates', [update('a'), update('b')], { live: [item('a')] }, {}],
    ['creates', [create('a'), create('n')], { live: [item('n')] }, {}],
    ['appends', [append('a'), append('n')], { memory: ADDED.memory }, APPENDING],
  ])('holds a rule over the whole plan to the %s that are left after a skip', (_, operations, change, mode) => {
    const spec = (when) => ({ ...mode, onStale: 'skip', tiers: { rules: [{ when, tier: 'veto' }] } });
    expect(codeOf({ spec: spec('size(plan) == 1'), operations })).toBeUndefined();
    expect(codeOf({ spec: spec('size(plan) == 3'), operations, ...change })).toBeUndefined();
    expect(codeOf({ spec: spec('size(plan) == 1'), operations, ...change })).toBe('stale');
  });
});
