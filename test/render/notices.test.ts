import { expect, test } from 'vitest';
import { REFUSALS, refuse } from '../../runner/model/refusal.ts';
import { tallyOf } from '../../runner/model/summary.ts';
import {
  digestNotice,
  endNotice,
  findingNotice,
  proposalNotice,
  refusalNotice,
  resultNotice,
  waitingComment,
} from '../../runner/render/notices.ts';
import { renderResultPage } from '../../runner/render/result.ts';
import {
  expectInert,
  expectInertOnTerminal,
  NASTY,
  PULL,
  parse,
  planFullOf,
  REF,
  samplePlan,
  sampleResult,
  textOf,
  update,
} from './samples.ts';

const verified = { ...update('ada@example.com', { seats: 10 }, { seats: 20 }), status: 'verified' };
const mismatch = {
  ...update('bob@example.com', { seats: 1 }, { seats: 2 }),
  status: 'mismatch',
  read: { seats: 1 },
  reason: 'seats differs',
};

test('a proposal states effect, risk and deadline', () => {
  expect(proposalNotice(samplePlan(), REF)).toMatchObject({
    title: 'Plan 0123456789ab for contacts waits for approval',
    text: [
      'Effect: 1 delete, 1 create, 1 update on https://crm.example, acting as CRM_WRITE_TOKEN.',
      'Risk: 1 delete cannot be fully undone. An approver must also comment `/confirm-deletes 1`.',
      'Merge the pull request by 2027-01-11 09:00 UTC to approve. Doing nothing writes nothing.',
    ].join('\n'),
  });
});

test('a result goes on its pull request, with the one open outcome ahead of thousands', () => {
  const notice = resultNotice(sampleResult([...Array(2000).fill(verified), mismatch]));
  expect(notice).toMatchObject({ pull: 3, title: 'Plan 0123456789ab for contacts: 2,000 verified, 1 mismatch' });
  expect(notice.markdown).toContain(
    '| **mismatch** | update | `bob@example.com` | `seats`: `1` → `2`, read back `1` |',
  );
  expect(notice.text).toContain('mismatch: update bob@example.com (seats differs)');
  expect(notice.text).not.toContain('undo');
});

test('an unattended result gives the command that undoes it', () => {
  const notice = resultNotice(sampleResult([verified], { authority: { tier: 'notify', policy: 'e'.repeat(40) } }));
  expect(notice.pull).toBeUndefined();
  expect(notice.text).toContain('`writepath undo 0123456789ab`');
});

test('the result page lists every outcome and no sealed text', () => {
  const sealed = { ...update('c', { iban: 'sealed:one' }, { iban: 'sealed:two' }), status: 'verified' };
  const page = renderResultPage(sampleResult([...Array(500).fill(verified), sealed], { recovered: true }));
  expect(page.match(/^\| verified/gm)).toHaveLength(501);
  expect(page).toContain('`iban`: _sealed_ → _sealed_');
  expect(page).toMatch(/Approved by `alice` at 2027-01-04 10:00 UTC.*A later run made this one/s);
});

test('a finding is one issue, which closes when nothing is open', () => {
  expect(findingNotice(REF, [mismatch], PULL).issue).toEqual({ marker: `finding-${REF.id}`, open: true });
  expect(findingNotice(REF, [mismatch], PULL).pull).toBeUndefined();
  expect(findingNotice(REF, []).issue).toEqual({ marker: `finding-${REF.id}`, open: false });
});

test('a refusal is a comment where there is a pull request, and else an issue that its clearing closes', () => {
  const refusal = refuse('cannot-run', 'the target is down');
  const about = { spec: 'contacts', role: 'apply' };
  expect(refusalNotice({ ...about, plan: REF, pull: PULL }, refusal)).toMatchObject({ pull: 3, url: PULL.url });
  expect(refusalNotice(about, refusal).issue).toEqual({ marker: 'refusal-apply-contacts', open: true });
  expect(refusalNotice(about, null).issue).toEqual({ marker: 'refusal-apply-contacts', open: false });
  const held = refusalNotice({ ...about, plan: REF }, refusal).issue;
  expect(endNotice({ kind: 'end', plan: REF, as: 'cancelled', reason: 'reverted' }).issue).toEqual({
    ...held,
    open: false,
  });
});

test('every next step reads as it was written', () => {
  for (const [code, { next }] of Object.entries(REFUSALS)) {
    const { markdown } = refusalNotice({ spec: 'contacts', role: 'plan' }, refuse(code, 'why'));
    expect(textOf(parse(markdown))).toContain(`Next step: ${next.replaceAll('`', '')}`);
  }
});

test.each([NASTY, NASTY.repeat(100)])('every notice is inert and bounded (%#)', (text) => {
  const plan = planFullOf(text);
  const outcomes = Array(20)
    .fill(plan.operations)
    .flat()
    .map((operation) => ({ ...operation, status: 'failed', reason: text, read: { name: text } }));
  const refusal = refuse('stale', text, { keys: Array(100).fill(text), next: text });
  const result = sampleResult(outcomes, {
    stopped: text,
    recovered: true,
    authority: { tier: 'confirm', approver: text, policy: 'e' },
  });
  const notices = [
    proposalNotice(plan, REF),
    resultNotice(result),
    findingNotice(REF, outcomes, PULL),
    refusalNotice({ spec: 'contacts', role: 'plan' }, refusal),
    endNotice({ kind: 'end', plan: REF, as: 'refused', reason: text, refusal }),
    endNotice({ kind: 'end', plan: REF, as: 'rejected', reason: text }),
    digestNotice(
      'contacts',
      Array(1000).fill({ plan: REF, tier: 'notify', at: plan.createdAt, tally: tallyOf(outcomes) }),
    ),
  ];
  for (const { title, text: chat, markdown } of notices) {
    expect(title).toMatch(/^[\w ,:-]+$/);
    expect(chat.length).toBeLessThan(3500);
    expect(markdown.length).toBeLessThan(30_000);
    expectInertOnTerminal(chat);
    if (text === NASTY) expectInert(markdown);
  }
});

test('the waiting comment counts, and is not itself a command', () => {
  expect(waitingComment(1)).toMatch(/^1 newer change waits/);
  expect(waitingComment(1200)).toMatch(/^1,200 newer changes wait.*`\/replan`/);
});
