import { describe, expect, test } from 'vitest';
import { DAY, HOUR, later } from '../../../runner/model/time.ts';
import { approverFor, checkAccess, checkAge } from '../../../runner/stages/gate/approval.ts';
import {
  ALICE,
  added,
  BOB,
  CREATED,
  codeOf,
  confirmed,
  factsWith,
  MERGED,
  RUNNER,
  refusalOf,
  remove,
} from '../../support/fast/facts.ts';

const STRANGER = { login: 'eve', id: 66, bot: false };
const EXPIRES = later(CREATED, 7 * DAY);
const SIGNER = { login: 'cy', sshKey: 'ssh-ed25519 AAAA', bot: false };
const PLAIN_GIT = {
  forge: { type: 'git' },
  approvers: [ALICE, { login: 'cy', sshKey: ' ssh-ed25519  AAAA cy@example.com' }],
};

describe('an approver', () => {
  const forge = { forge: { type: 'github' }, approvers: [SIGNER, ALICE, BOB] };
  test.each([
    ['is known by id, under any login', forge, { ...BOB, login: 'alice' }, 'bob'],
    ['is not known by login', forge, { ...STRANGER, login: 'alice' }, undefined],
    ['is not known by a missing id, or on a forge by a key', forge, SIGNER, undefined],
    ['is no bot', forge, { ...ALICE, bot: true }, undefined],
    ['is known on plain git by the key without its comment', PLAIN_GIT, SIGNER, 'cy'],
    ['is not known there by another key', PLAIN_GIT, { ...SIGNER, sshKey: 'ssh-ed25519 BBBB' }, undefined],
    ['is not known there by id', PLAIN_GIT, ALICE, undefined],
  ])('%s', (_, settings, account, login) => {
    expect(approverFor(settings, account)?.login).toBe(login);
  });
});

describe('rule 7', () => {
  test.each([
    ['a queued plan that needs approval', { queued: true, plan: { tier: 'confirm' } }, 'not-merged'],
    ['a direct push', { arrival: { merge: undefined } }, 'not-merged'],
    ["another pull request's merge", { merge: { landing: 'other' } }, 'not-merged'],
    ['a pull request that is still open', { pull: { state: 'open' } }, 'not-merged'],
    ['a forge that lags', { merge: { landing: 'unknown', mergedAt: undefined } }, 'merge-unsettled'],
    ['a reopened pull request', { merge: { reopened: true } }, 'ended'],
    ['a merge by its author', { pull: { author: ALICE } }, 'not-an-approver'],
    ['an untrustworthy forge', { arrival: { hosting: { untrustworthy: 'it guesses' } } }, 'untrusted-forge'],
    ['a signed merge', { settings: PLAIN_GIT, merge: { mergedBy: SIGNER }, pull: { author: undefined } }, undefined],
  ])('judges %s', (_, changes, code) => {
    expect(codeOf(changes)).toBe(code);
  });

  test.each([
    [STRANGER, /^eve /],
    [undefined, /^an unknown account /],
  ])('names the merger %j', (mergedBy, reason) => {
    const refusal = refusalOf({ merge: { mergedBy } });
    expect(refusal).toMatchObject({ code: 'not-an-approver', reason: expect.stringMatching(reason) });
  });

  test.each([
    ['72 hours after the merge', {}, later(MERGED, 72 * HOUR)],
    ['72 hours after a merge at the last moment', { merge: { mergedAt: EXPIRES } }, later(EXPIRES, 72 * HOUR)],
    [
      'maxAge after the merge, though the plan has expired since',
      { spec: { approval: { expires: '1h' } } },
      later(MERGED, 72 * HOUR),
    ],
    ['72 hours after it was queued', { queued: true }, later(CREATED, 72 * HOUR)],
    ['its expiry, if it is queued', { queued: true, spec: { approval: { expires: '1h' } } }, later(CREATED, HOUR)],
    ['the latest that any merge would allow', { merge: { landing: 'unknown' } }, later(EXPIRES, 72 * HOUR)],
    ['the same without a pull request', { arrival: { merge: undefined } }, later(EXPIRES, 72 * HOUR)],
  ])('a plan holds until %s', (_, changes, deadline) => {
    expect(checkAge(factsWith({ ...changes, now: deadline }))).toBeUndefined();
    expect(checkAge(factsWith({ ...changes, now: later(deadline, 1) }))?.code).toBe('expired');
  });

  test.each([later(EXPIRES, 1), undefined, 'no time'])('a merge at %s is too late', (mergedAt) => {
    expect(codeOf({ merge: { mergedAt } })).toBe('expired');
  });
});

describe('rule 8', () => {
  const spec = { approval: { reviews: 2 } };
  const reviewed = (reviews, changes) =>
    codeOf({ spec, ...changes }, ({ arrival, signed }) => {
      arrival.merge.reviews = reviews.map(([author, state = 'approved', files = added(signed.ref)]) => ({
        author,
        state,
        files,
      }));
    });

  test.each([
    ['two approvers', [[ALICE], [BOB]], undefined],
    ['an approval after a request for changes', [[ALICE], [BOB, 'changes-requested'], [BOB]], undefined],
    ['a request for changes after an approval', [[ALICE], [BOB], [BOB, 'changes-requested']], 'reviews-missing'],
    ['one approver under two logins', [[ALICE], [{ ...ALICE, login: 'bob' }]], 'reviews-missing'],
    ['a stranger', [[ALICE], [STRANGER]], 'reviews-missing'],
    ['a review of other files', [[ALICE], [BOB, 'approved', []]], 'reviews-missing'],
    ["the author's own review", [[ALICE], [BOB]], 'reviews-missing', { pull: { author: BOB } }],
    ['no reviews while the forge lags', [], 'merge-unsettled', { merge: { landing: 'unknown' } }],
  ])('counts %s', (_, reviews, code, changes) => {
    expect(reviewed(reviews, changes)).toBe(code);
  });

  test('asks no reviews of a queued plan', () => {
    expect(codeOf({ spec, queued: true })).toBeUndefined();
  });
});

describe('rule 9', () => {
  const operations = [remove('a'), remove('b')];

  test('takes a confirmation among other comments, with white space around it', () => {
    const comments = [...confirmed(1).comments, ...confirmed(2, { body: ' /confirm-deletes 2\r\n' }).comments];
    expect(codeOf({ operations, merge: { comments } })).toBeUndefined();
  });

  test.each([
    ['another count', confirmed(20)],
    ['an edited comment', confirmed(2, { edited: true })],
    ['a quoted command', confirmed(2, { body: '> /confirm-deletes 2' })],
    ["a stranger's comment", confirmed(2, { author: STRANGER })],
    ["the author's comment", confirmed(2, { author: RUNNER })],
  ])('waits after %s', (_, merge) => {
    expect(refusalOf({ operations, merge, settings: { approvers: [ALICE, BOB, RUNNER] } })).toMatchObject({
      code: 'deletes-unconfirmed',
      final: false,
      reason: expect.stringContaining('2 records,'),
      next: expect.stringContaining('/confirm-deletes 2'),
    });
  });

  test.each([
    ['on plain git', { settings: PLAIN_GIT, merge: { mergedBy: SIGNER } }],
    ['for a queued plan', { queued: true }],
  ])('is final %s', (_, changes) => {
    expect(refusalOf({ operations: [remove()], ...changes })).toMatchObject({
      code: 'deletes-unconfirmed',
      final: true,
      reason: expect.stringContaining('1 record,'),
    });
  });
});

describe('rule 10', () => {
  test('refuses a merger who has lost access, once the merge is known', () => {
    expect(codeOf({ merge: { mergerHasAccess: false } })).toBe('approver-lost-access');
    expect(codeOf({ merge: { mergerHasAccess: false, landing: 'unknown' } })).toBe('merge-unsettled');
    expect(checkAccess(factsWith({ arrival: { merge: undefined } }))).toBeUndefined();
  });
});
