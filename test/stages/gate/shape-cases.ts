import { describe, expect, test } from 'vitest';
import { checkShape } from '../../../runner/stages/gate/shape.ts';
import { APPENDING, append, codeOf, contact, create, remove, specWith, update } from '../../support/fast/facts.ts';

function faultOf(operations, document) {
  const refusal = checkShape({ spec: specWith(document), signed: {}, draft: { operations } });
  if (refusal) expect(refusal.code).toBe('malformed-plan');
  return refusal?.reason;
}

const TAGS = { fields: { tags: { value: 'row.tags', type: 'list' } } };
const ANY_CASE = { fields: { name: { value: 'row.name', ignoreCase: true } } };
const SET_ONCE = { fields: { seats: { value: 'row.seats', type: 'integer', createOnly: true } } };
const tagged = (tags) => ({
  ...update(),
  before: contact('a', { tags: ['x'] }),
  after: contact('a', { seats: 20, tags }),
});

describe("an operation's shape", () => {
  test('is part of the gate', () => {
    expect(codeOf({ operations: [{ ...update(), changed: ['name'] }] })).toBe('malformed-plan');
  });

  test.each([
    ['each kind in order', [remove('z'), create('m'), create('n'), update('a'), update('b')]],
    ['an append', [append()], APPENDING],
    ['a create that leaves a field to the target', [{ ...create(), after: { code: 'n' }, changed: ['code'] }]],
    ['a create of a field that is set once', [create()], SET_ONCE],
    ['an unchanged list', [tagged(['x'])], TAGS],
    ['two changed fields', [update('a', { seats: 20, name: 'Eve' })]],
    [
      'a live misfit that stays',
      [{ ...update('a', { name: 'Eve', seats: 'x' }), before: contact('a', { seats: 'x' }), changed: ['name'] }],
    ],
  ])('is right for %s', (_, operations, document) => {
    expect(faultOf(operations, document)).toBeUndefined();
  });

  test.each([
    ['a key twice', [remove('a'), create('a')], 'repeated'],
    ['an id twice', [update('a'), { ...update('b'), id: 'a' }], 'repeated'],
    ['keys out of order', [update('b'), update('a')], 'out of order'],
    ['a delete that comes last', [update('a'), remove('z')], 'out of order'],
    ['an append in a spec that syncs', [append()], 'mode'],
    ['a create in a spec that appends', [create()], 'mode', APPENDING],
    ['a create with a before', [{ ...create(), before: contact('n') }], 'is no create'],
    ['a create with an id', [{ ...create(), id: '7' }], 'is no create'],
    ['an update without an id', [{ ...update(), id: undefined }], 'is no update'],
    ['an update without an after', [{ ...update(), after: null }], 'is no update'],
    ['a delete with an after', [{ ...remove(), after: contact('a') }], 'is no delete'],
    ['an unmanaged field', [{ ...create(), after: contact('n', { admin: 'yes' }) }], 'managed fields'],
    ['a before in part', [{ ...update(), before: { code: 'a', seats: 10 } }], 'managed fields'],
    ['an after in part', [{ ...update(), after: { code: 'a', seats: 20 } }], 'managed fields'],
    ["another record's before", [{ ...update(), before: contact('b') }], "another record's key"],
    ["another record's after", [{ ...update(), after: contact('b') }], "another record's key"],
    ['a change that it hides', [{ ...update('a', { name: 'Eve', seats: 20 }), changed: ['seats'] }], 'misstates'],
    ['a hidden change of a list', [tagged(['y'])], 'misstates', TAGS],
    [
      'a hidden change of case',
      [{ ...update('a', { name: 'ADA', seats: 20 }), changed: ['seats'] }],
      'misstates',
      ANY_CASE,
    ],
    ['a change that it does not make', [{ ...update(), changed: ['seats', 'zip'] }], 'misstates'],
    ['changes out of order', [{ ...create(), changed: ['code', 'seats', 'name'] }], 'misstates'],
    ['no change', [update('a', {})], 'misstates'],
    ['a value of another type', [update('a', { seats: '2e1' })], 'is no integer'],
    ['a change to a field that is set once', [update()], 'create only', SET_ONCE],
  ])('is wrong with %s', (_, operations, fault, document) => {
    expect(faultOf(operations, document)).toContain(fault);
  });
});
