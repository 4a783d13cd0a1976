import { describe, expect, test } from 'vitest';
import { checkPolicy } from '../../../runner/stages/gate/authorization.ts';
import { codeOf, create, factsWith, item, memoryWith, refusalOf, update } from '../../support/fast/facts.ts';

const TWO = [update('a'), update('b')];

describe('rule 6', () => {
  test.each([
    ['at the limit', { spec: { limits: { changes: 2 } } }, undefined],
    ['over the limit', { spec: { limits: { changes: 1 } } }, 'over-limit'],
    ['that spend the last of the budget', { queued: true, spent: 48 }, undefined],
    ['over the budget', { queued: true, spent: 49 }, 'over-budget'],
    ['over the budget, with approval', { spent: 49 }, undefined],
    ['with more approval than they need', { spec: { tiers: { default: 'autonomous' } } }, undefined],
  ])('judges operations %s', (_, changes, code) => {
    expect(codeOf({ operations: TWO, ...changes })).toBe(code);
  });

  test('names the record that the spec objects to, whether it is live or new', () => {
    const spec = { tiers: { rules: [{ when: 'key != "a"', tier: 'veto' }] } };
    expect(refusalOf({ spec, operations: TWO })).toMatchObject({ code: 'vetoed', keys: ['b'] });
    expect(refusalOf({ spec, operations: [create()] })).toMatchObject({ code: 'vetoed', keys: ['n'] });
  });

  test('derives the tier again, and says why it is higher', () => {
    const tooLow = (reason) => ({ code: 'tier-too-low', keys: ['a'], reason: expect.stringMatching(reason) });
    expect(refusalOf({ queued: true, plan: { tier: 'autonomous' } })).toMatchObject(tooLow(/has autonomous$/));
    const memory = memoryWith({ stale: { a: 'earlier' } });
    expect(refusalOf({ queued: true, memory })).toMatchObject(tooLow(/has notify: someone changed it/));
  });

  test('leaves to rule 11 a record that is gone, or that no longer meets a condition', () => {
    const spec = { allow: { update: { where: '!item.invoiced' } } };
    expect(codeOf({ spec, live: [item('a', { invoiced: false })] })).toBeUndefined();
    for (const live of [[], [item('a', { invoiced: true })]]) {
      expect(checkPolicy(factsWith({ spec, live }))).toBeUndefined();
      expect(codeOf({ spec, live })).toBe('stale');
    }
  });

  test('wants a concern to stand in the review', () => {
    const memory = memoryWith({ stale: { a: 'earlier' } });
    const note = 'someone changed it in the target while plan earlier waited';
    expect(refusalOf({ memory })).toMatchObject({ code: 'review-differs', keys: ['a'] });
    expect(codeOf({ memory, operations: [{ ...update(), note }] })).toBeUndefined();
    expect(codeOf({ operations: [{ ...update(), note }] })).toBeUndefined();
  });

  test('asks a person before it creates the double of a record that is out of scope', () => {
    const spec = { records: { scope: 'item.name == "Ada"' } };
    const live = [item('a'), item('a', { name: 'Eve' }, '7'), item('n', { name: 'Eve' })];
    expect(codeOf({ spec, live, queued: true, operations: [create('n')] })).toBe('tier-too-low');
    expect(codeOf({ spec, live, queued: true, operations: [create('m'), update('a')] })).toBeUndefined();
  });
});
