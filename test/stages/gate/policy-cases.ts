import { describe, expect, test } from 'vitest';
import { looksAtWholePlan, Policy } from '../../../runner/model/policy.ts';
import { append, contact, create, memoryWith, remove, specWith, update } from '../../support/fast/facts.ts';

const WINDOW = { from: '2026-03-01', to: '2026-03-02' };
const policyOf = (document, operations, memory) =>
  new Policy(specWith(document), memoryWith(memory), operations, WINDOW);
const judge = (document, operation = update(), { item, others = [], memory } = {}) =>
  policyOf(document, [operation, ...others], memory).judge(operation, item);
const ruled = (...rules) => ({ tiers: { default: 'notify', rules: rules.map(([when, tier]) => ({ when, tier })) } });
const objection = (cause, text, turnsOnItem = false) => ({ cause, reason: expect.stringContaining(text), turnsOnItem });
const OURS = { written: { a: { values: contact('a'), created: true } } };

describe('`allow`', () => {
  test.each([
    ['no `allow`', undefined, 'no allow.update'],
    ['no entry', { create: {} }, 'no allow.update'],
    ['a field that is not listed', { update: { fields: ['name'] } }, 'does not list seats'],
    ['a condition that does not hold', { update: { where: 'after.seats < 20' } }, 'where does not hold'],
    ['more than `max`', { update: { max: 1 } }, '2 updates'],
  ])('objects to %s', (_, allow, text) => {
    expect(judge({ allow }, update(), { item: {}, others: [update('b')] })).toEqual(objection('not-allowed', text));
  });

  test('passes what it covers, up to `max` of that kind', () => {
    const allow = { update: { fields: ['seats'], where: 'after.seats == 20', max: 1 } };
    expect(judge({ allow }, update(), { others: [create()] })).toEqual({ tier: 'confirm' });
  });

  test.each([
    ['that we created', true, OURS, true],
    ['that we only updated', true, { written: { a: { values: {}, created: false } } }, false],
    ['that we never wrote', true, {}, false],
    ['of anyone, when it is off', false, {}, true],
  ])('`onlyOurs` and a record %s', (_, onlyOurs, memory, isCovered) => {
    const policy = policyOf({ allow: { delete: { onlyOurs } } }, [remove()], memory);
    expect(policy.coversDelete(remove(), {})).toBe(isCovered);
    expect(policy.judge(remove(), {}).cause).toBe(isCovered ? undefined : 'not-allowed');
  });

  test.each([
    [undefined, false],
    [{}, false],
    [{ delete: { where: 'item.trial' } }, true],
    [{ delete: { where: '!item.trial' } }, false],
    [{ delete: { where: 'item.missing' } }, true],
  ])('%j covers a delete: %s', (allow, isCovered) => {
    expect(policyOf({ allow }, [remove()]).coversDelete(remove(), { trial: true })).toBe(isCovered);
  });
});

describe('`tiers`', () => {
  test.each([
    ['the default', ruled(['false', 'veto']), 'notify'],
    ['confirm without a default', { tiers: {} }, 'confirm'],
    ['a rule below the default', ruled(['true', 'autonomous']), 'autonomous'],
    ['the strictest rule', ruled(['true', 'autonomous'], ['true', 'confirm'], ['true', 'notify']), 'confirm'],
  ])('give %s', (_, document, tier) => {
    expect(judge(document)).toEqual({ tier });
  });

  test("veto with the rule's reason, its condition, or the default", () => {
    const rules = [
      { when: 'true', tier: 'notify' },
      { when: 'true', tier: 'veto', reason: 'too many seats' },
    ];
    expect(judge({ tiers: { rules } })).toEqual(objection('vetoed', 'too many seats'));
    expect(judge(ruled(['1 == 1', 'veto']))).toEqual(objection('vetoed', '1 == 1'));
    expect(judge({ tiers: { default: 'veto' } })).toEqual(objection('vetoed', 'tiers.default'));
  });

  test.each([
    ['a delete', remove(), { reversible: true }, 'confirm'],
    ['an append', append(), {}, 'confirm'],
    ['a reversible append', append(), { reversible: true }, 'notify'],
    ['a create', create(), {}, 'notify'],
  ])('put %s at its lowest tier', (_, operation, records, tier) => {
    expect(judge({ ...ruled(), records, allow: { [operation.op]: {} } }, operation)).toEqual({ tier });
  });

  test('are raised by a concern', () => {
    const verdict = judge(ruled(), update(), { memory: { stale: { a: 'earlier' } } });
    expect(verdict).toEqual({ tier: 'confirm', concern: expect.stringContaining('earlier') });
  });
});

describe('a condition', () => {
  test.each([
    'op == "update" && key == "a" && changed == ["seats"]',
    'before.seats == 10 && after.seats == 20',
    'item.vip && window.from == "2026-03-01"',
    'plan.map(o, o.key) == ["a", "n"] && plan[1].before == null && after.seats == 20',
  ])('sees %s', (when) => {
    const verdict = judge(ruled([when, 'autonomous']), update(), { item: { vip: true }, others: [create()] });
    expect(verdict).toEqual({ tier: 'autonomous' });
  });

  test('sees no `after` for a delete, and a long number as a number', () => {
    expect(judge(ruled(['after == null', 'veto']), remove()).cause).toBe('vetoed');
    const long = update('a', { seats: '9007199254740993' });
    expect(judge(ruled(['after.seats > 9007199254740992', 'veto']), long).cause).toBe('vetoed');
  });

  test('on the live record is marked, where there is one', () => {
    const spec = ruled(['item == null || item.vip', 'veto']);
    expect(judge(spec, update(), { item: { vip: true } })).toEqual(objection('vetoed', 'item.vip', true));
    expect(judge(spec, create())).toEqual(objection('vetoed', 'item.vip'));
  });

  test('that fails is an objection, without detail where a field is sensitive', () => {
    const spec = ruled(['after.missing', 'autonomous']);
    expect(judge(spec)).toEqual(objection('rule-failed', 'missing'));
    const fields = { name: { value: 'row.name', sensitive: true } };
    expect(judge({ ...spec, fields }).reason).toMatch(/failed$/);
  });

  test("does not pass off a bug as the spec's fault", () => {
    const policy = new Policy(specWith({ allow: { delete: { onlyOurs: true } } }), undefined, [], undefined);
    expect(() => policy.judge(remove(), {})).toThrow(TypeError);
    expect(() => policy.coversDelete(remove(), {})).toThrow(TypeError);
  });

  test.each([
    [{ allow: undefined }, false],
    [{ tiers: {}, allow: { create: {}, update: { where: 'true' } } }, false],
    [{ allow: { create: {}, update: { where: 'size(plan) < 3' } } }, true],
    [ruled(['size(plan) < 3', 'notify']), true],
  ])('in %j looks at the whole plan: %s', (document, looks) => {
    expect(looksAtWholePlan(specWith(document))).toBe(looks);
  });
});
