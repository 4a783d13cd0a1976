import { describe, expect, test } from 'vitest';
import { checkReviews } from '../../../runner/stages/gate/approval.ts';
import { decide } from '../../../runner/stages/gate/index.ts';
import { checkDropped } from '../../../runner/stages/gate/orders.ts';
import { codeOf, confirmed, create, factsWith, remove, update } from '../../support/fast/facts.ts';

describe('the gate', () => {
  test('passes a merged plan of each kind of operation, and a queued plan', () => {
    expect(codeOf({ operations: [remove('d'), create(), update()], merge: confirmed() })).toBeUndefined();
    expect(codeOf({ queued: true })).toBeUndefined();
  });

  test('puts a final refusal before one that waits, and else gives the first that waits', () => {
    const waiting = { operations: [remove()], ledgerIsProtected: false };
    expect(codeOf(waiting)).toBe('deletes-unconfirmed');
    expect(codeOf({ ...waiting, live: [] })).toBe('stale');
  });

  test('lets a rule be silent while one of its facts is unknown', () => {
    const { spec, now, ...known } = factsWith({ spec: { allow: { update: { where: 'size(plan) == 1' } } } });
    expect(decide({ spec, now })).toBeUndefined();
    for (const name of Object.keys(known)) expect(decide({ spec, now, ...known, [name]: undefined })).toBeUndefined();
  });

  test.each([
    ['the ledger lacks its commit', { history: null }, 'ledger-rewritten'],
    ['it has been claimed', { history: ['proposal', 'claim'] }, 'ended'],
    ['it has ended', { history: ['proposal', 'end'] }, 'ended'],
    ['it has only been held up', { history: ['proposal', 'refusal'] }, undefined],
    ['the ledger can be rewound', { ledgerIsProtected: false }, 'ledger-unprotected'],
    ['the settings accept that', { ledgerIsProtected: false, settings: { unprotected: true } }, undefined],
    ['the write identity lacks permission', { permission: { granted: false, reason: 'no' } }, 'no-permission'],
  ])('judges a plan where %s', (_, changes, code) => {
    expect(codeOf(changes)).toBe(code);
  });

  test('has no rule that trips over a direct push, whatever their order', () => {
    const facts = factsWith({ spec: { approval: { reviews: 1 } }, arrival: { merge: undefined } });
    expect([checkReviews(facts), checkDropped(facts)]).toEqual([undefined, undefined]);
  });
});
