import { expect, test } from 'vitest';
import { refuse } from '../../runner/model/refusal.ts';
import { emptySummary } from '../../runner/model/summary.ts';
import { renderDashboard } from '../../runner/render/dashboard.ts';
import { expectInert, NASTY, PULL, REF } from './samples.ts';

const AT = '2027-01-04T09:00:00.000Z';
const standing = (spec, summary = {}, more = {}) => ({
  spec,
  gone: false,
  waiting: {},
  summary: { ...emptySummary(), ...summary },
  ...more,
});
const refusals = [{ ...refuse('cannot-run', NASTY), role: 'plan', since: AT }];
const busy = (spec) =>
  standing(
    spec,
    {
      lastRan: { plan: AT },
      refusals,
      findings: [{ plan: { ...REF, id: 'f'.repeat(32) }, since: AT, open: 2 }],
      pending: [{ plan: REF, tier: 'confirm', counts: { delete: 0, append: 0, create: 1, update: 0 }, expiresAt: AT }],
    },
    { waiting: { [REF.id]: { state: 'pending', pull: PULL } } },
  );
const rowOf = (body, spec) => body.split('\n').find((line) => line.startsWith(`| \`${spec}\``));

test('it says what is refused, open and waiting, most urgent first', () => {
  const { body } = renderDashboard(undefined, [standing('a'), standing('b', { lastRan: { apply: AT } }), busy('c')]);
  expect(body).toMatch(/`c` \| \*\*refused.*`a` \| _has not run_.*`b` \| nothing to do/s);
  expect(rowOf(body, 'c')).toContain(
    `ffffffffffff left 2 open<br>[0123456789ab](${PULL.url}) waits for approval until 2027-01-04 09:00 UTC: 1 create | 2027-01-04 09:00 UTC | never |`,
  );
  expectInert(body);
});

test("a job replaces its own row and keeps the others, also after a browser's save", () => {
  const first = renderDashboard(undefined, [busy('a'), busy('b')]).body;
  const second = renderDashboard(first.replaceAll('\n', '\r\n'), [standing('b', { lastRan: { plan: AT } })]).body;
  expect(rowOf(second, 'a')).toBe(rowOf(first, 'a'));
  expect(rowOf(second, 'b')).toContain('nothing to do');
  expect(renderDashboard(second, []).body).toBe(second);
});

test('the later time of a run stays', () => {
  const first = renderDashboard(undefined, [standing('a', { lastRan: { plan: '2027-01-04T12:00:00.000Z' } })]).body;
  const { body } = renderDashboard(first, [standing('a', { lastRan: { plan: AT, apply: AT } })]);
  expect(rowOf(body, 'a')).toContain('| 2027-01-04 12:00 UTC | 2027-01-04 09:00 UTC |');
});

test('what someone wrote into the issue is not posted again', () => {
  const first = renderDashboard(undefined, [busy('a')]).body;
  const edited = `<!-- ${NASTY}\n${first.replace('left 2 open', '@team [here](https://evil.example)')}\n| \`x\` | fine |  | never | never |`;
  const { body } = renderDashboard(edited, [standing('b')]);
  expectInert(body);
  expect(rowOf(body, 'a')).toContain('**refused**');
  expect(rowOf(body, 'x')).toBeUndefined();
});

test('a spec that is gone loses its row once nothing waits', () => {
  const first = renderDashboard(undefined, [{ ...busy('a'), gone: true }]).body;
  expect(rowOf(first, 'a')).toBeDefined();
  expect(rowOf(renderDashboard(first, [standing('a', {}, { gone: true })]).body, 'a')).toBeUndefined();
});

test('500 busy specs all get a row, and more are counted', () => {
  const bodyFor = (length) =>
    renderDashboard(
      undefined,
      Array.from({ length }, (_, index) => busy(`spec-${index}`)),
    ).body;
  expect(bodyFor(500).match(/^\| `spec-/gm)).toHaveLength(500);
  expect(bodyFor(2000)).toMatch(/more not shown/);
  for (const length of [500, 2000]) expect(bodyFor(length).length).toBeLessThan(60_000);
});
