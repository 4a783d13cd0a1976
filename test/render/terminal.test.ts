import fc from 'fast-check';
import { expect, test } from 'vitest';
import { refuse } from '../../runner/model/refusal.ts';
import { emptySummary } from '../../runner/model/summary.ts';
import { renderDraft } from '../../runner/render/terminal/draft.ts';
import { renderLog } from '../../runner/render/terminal/log.ts';
import { renderRefusal } from '../../runner/render/terminal/refusal.ts';
import { renderResult } from '../../runner/render/terminal/result.ts';
import { renderStanding } from '../../runner/render/terminal/show.ts';
import { renderStatus } from '../../runner/render/terminal/status.ts';
import {
  expectInertOnTerminal,
  HASH,
  hostile,
  plain,
  planFullOf,
  REF,
  samplePlan,
  sampleResult,
  update,
} from './samples.ts';

const AT = '2027-01-04T09:00:00.000Z';
const NOW = new Date('2027-01-04T12:00:00.000Z');
const standing = (summary) => ({
  spec: 'contacts',
  gone: false,
  waiting: {},
  summary: { ...emptySummary(), ...summary },
});
const verified = { ...update('ada@example.com', { seats: 10 }, { seats: 20 }), status: 'verified' };

test('a draft shows every field, the unchanged ones too', () => {
  expect(renderDraft(samplePlan(), plain)).toMatchInlineSnapshot(`
    "contacts → https://crm.example as CRM_WRITE_TOKEN
    Keep the CRM in step with the customer list.

      - delete old@trial.example (id 7)
          email  old@trial.example
          name   Old Trial
          seats  1

      + create new@example.com
          email  new@example.com
          name   New Customer
          seats  5

      ~ update ada@example.com (id 1)
          email  ada@example.com
          name   Ada
          seats  10 → 20

    1 delete, 1 create, 1 update. Tier confirm: needs approval.
    1 delete cannot be fully undone."
  `);
});

test('a draft may hold only what was left out', () => {
  const leftOut = [{ key: 'big@example.com', cause: 'vetoed', reason: 'over 1000 seats' }];
  expect(renderDraft(samplePlan({ operations: [], leftOut }), plain)).toMatch(
    /! big@example.com \(vetoed\): over 1000 seats\n\nNo changes\.$/,
  );
});

test('a result puts what is open first, with what was read back', () => {
  const mismatch = {
    ...verified,
    key: 'bob@example.com',
    status: 'mismatch',
    read: { seats: 10 },
    reason: 'seats differs',
  };
  expect(renderResult(sampleResult([verified, mismatch]), plain)).toMatchInlineSnapshot(`
    "contacts: plan 0123456789ab: 1 verified, 1 mismatch
      Approved by alice at 2027-01-04 10:00 UTC
      mismatch  ~ update bob@example.com: seats differs
                  seats: 10 → 20, read back 10
      verified  ~ update ada@example.com
                  seats: 10 → 20
      next: look at the open records in the target and at the spec's fields, then run \`writepath verify 0123456789ab\`"
  `);
});

test('refused, nothing to do and has not run look different', () => {
  const refusals = [{ ...refuse('cannot-run', 'the settings are broken'), role: 'plan', since: AT }];
  const standings = [standing({ refusals, lastRan: { plan: AT } }), standing({ lastRan: { plan: AT } }), standing({})];
  expect(renderStatus(standings, NOW, plain)).toMatchInlineSnapshot(`
    "contacts: refused
      plan job  3 hours ago, refused for now (cannot-run): the settings are broken
        next: put right what the reason names
      last on the ledger: plan job 3 hours ago, apply job never

    contacts: nothing to do
      last on the ledger: plan job 3 hours ago, apply job never

    contacts: has not run"
  `);
});

test('a plan whose finding was closed is not called open', () => {
  const recent = [{ plan: REF, at: AT, as: 'open' }];
  expect(renderStatus([standing({ recent })], NOW, plain)).toContain('3 hours ago, all closed since');
});

test('the log groups the outcomes of a result, and reports tampering', () => {
  const line = { at: AT, spec: 'contacts', plan: REF.id, event: 'result', approver: 'alice', outcome: verified };
  const tampering = [{ spec: 'contacts', commit: 'c'.repeat(40), path: 'plans/result.json', what: 'removed' }];
  expect(renderLog([line, line], tampering, plain)).toMatchInlineSnapshot(`
    "2027-01-04 09:00 UTC  contacts  0123456789ab  result (approved by alice)
      verified  ~ update ada@example.com
                  seats: 10 → 20
      verified  ~ update ada@example.com
                  seats: 10 → 20

    The ledger was tampered with
      removed: plans/result.json was removed (ledger of contacts, commit cccccccccccc)"
  `);
});

test('no text moves the cursor or speaks to a workflow', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const plan = planFullOf(text);
      const outcomes = plan.operations.map((operation) => ({
        ...operation,
        status: 'failed',
        reason: text,
        read: { name: text },
      }));
      const refusal = refuse('stale', text, { keys: [text], next: text });
      const entries = [{ kind: 'end', at: AT, as: 'refused', reason: text }];
      const summary = {
        refusals: [{ ...refusal, role: 'plan', since: AT }],
        recent: [{ plan: REF, at: AT, as: 'rejected', reason: text }],
      };
      const line = { at: AT, spec: text, event: 'result', approver: text, detail: text, outcome: outcomes[0] };
      const outputs = [
        renderResult(sampleResult(outcomes, { stopped: text }), plain),
        renderRefusal(refusal, plain),
        renderStatus([standing(summary)], NOW, plain),
        renderStanding({ ref: REF, hash: HASH, plan, state: 'open', reason: text, outcomes, entries }, plain),
        renderLog([line], [{ spec: text, commit: 'c', path: text, what: 'forged' }], plain),
      ];
      expectInertOnTerminal(outputs.join('\n'));
    }),
    { seed: 4, numRuns: 100 },
  );
});
