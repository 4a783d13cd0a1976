import { describe, expect, test } from 'vitest';
import { canonical } from '../../../runner/model/canonical.ts';
import { InputError, OutageError } from '../../../runner/model/errors.ts';
import { planFolder } from '../../../runner/model/layout.ts';
import { sign } from '../../../runner/model/signature.ts';
import { DAY, later, MINUTE } from '../../../runner/model/time.ts';
import { sweep } from '../../../runner/stages/apply/index.ts';
import { LedgerMoved } from '../../../runner/stages/audit/recorder.ts';
import { factsWith, item, NOW, update } from '../../support/fast/facts.ts';
import { Job, KEYS } from '../../support/fast/job.ts';

/** A job whose ledger has a queued plan for `a` and `b`. With `claimed`, a run took it, wrote `a`, and died. */
async function queued({ claimed = true } = {}) {
  const job = new Job({ items: [item('a', claimed ? { seats: 20 } : {}), item('b')] });
  const planner = await job.recorder('plan');
  const changes = { queued: true, operations: [update('a'), update('b')], plan: { ledger: await planner.base() } };
  const { spec, signed } = factsWith(changes);
  const { ref, hash, plan, review } = signed;
  const files = { 'plan.json': canonical(plan), 'plan.sig': sign('plan', hash, KEYS.plan), 'review.md': review };
  const { tier, request, expiresAt } = plan;
  const counts = { delete: 0, append: 0, create: 0, update: 2 };
  await planner.decide([{ kind: 'proposal', plan: ref, tier, request, counts, expiresAt }], {
    files: Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${planFolder(ref)}/${name}`, bytes])),
  });
  const claim = {
    kind: 'claim',
    plan: ref,
    deadline: later(NOW, -MINUTE),
    operations: 2,
    authority: { tier, policy: 'main' },
  };
  if (claimed) await job.rival('apply', [claim]);
  const specAt = async () => spec;
  return Object.assign(job, {
    sweep: async (read = specAt) => sweep(job.run, await job.recorder(), job.account, read),
  });
}

describe("another run's claim", () => {
  test('holds the spec until a minute after its deadline', async () => {
    const job = await queued();
    job.clock.elapsed = -1;
    await job.sweep();
    expect([job.table.reads, await job.kinds()]).toEqual([[], ['proposal', 'claim']]);
    expect(job.account.warnings).toEqual([expect.stringContaining(NOW)]);
  });

  test('is then closed by reading alone, and what is open by a later read', async () => {
    const job = await queued();
    await job.sweep();
    const outcomes = [{ status: 'verified' }, { status: 'unknown', reason: expect.stringContaining('no result') }];
    expect(job.account.results).toMatchObject([{ kind: 'result', recovered: true, claimedAt: NOW, outcomes }]);
    job.table.rows.get('b').seats = 20;
    await job.sweep();
    const { summary } = (await job.recorder()).ledger;
    expect([summary.claim, summary.findings, job.table.waves]).toEqual([undefined, [], []]);
  });

  test('stays while the target is down, and ends as unknown when the spec is gone', async () => {
    const job = await queued();
    job.table.beforeRead = () => Promise.reject(new OutageError('target', 'it is down'));
    await expect(job.sweep()).rejects.toThrow('it is down');
    expect(await job.kinds()).toEqual(['proposal', 'claim']);
    await job.sweep(async () => undefined);
    const unknown = { status: 'unknown', reason: expect.stringContaining('spec is gone') };
    expect(job.account.results[0].outcomes).toMatchObject([unknown, unknown]);
  });
});

describe('a sweep', () => {
  test('applies a plan once, does not read the spec when idle, and gives a digest on the next day', async () => {
    const job = await queued({ claimed: false });
    await job.sweep();
    job.clock.elapsed += MINUTE;
    await job.sweep(() => Promise.reject(new Error('the spec was read')));
    expect([job.table.waves.flat(), (await job.kinds()).at(-1)]).toEqual([['a', 'b'], 'result']);
    job.clock.elapsed += DAY;
    await job.rival('apply', [{ ...job.account.results[0], outcomes: [] }]);
    await job.sweep();
    expect((await job.kinds()).at(-1)).toBe('digest');
  });

  test('lets a plan wait while its spec is gone, and ends it once its record has changed', async () => {
    const job = await queued({ claimed: false });
    await job.sweep(async () => undefined);
    job.table.rows.delete('b');
    await job.sweep();
    expect(job.account.refusals).toMatchObject([{ code: 'spec-gone' }, { code: 'stale' }]);
    expect([job.table.waves, await job.kinds()]).toEqual([[], ['proposal', 'swept', 'refusal', 'end']]);
  });

  test('says nothing of a finding that one of its own results has closed', async () => {
    const job = await queued();
    const plan = { spec: 'contacts', month: '2026-02', id: 'f'.repeat(32) };
    const outcomes = [{ ...update('a'), status: 'failed' }];
    const authority = { tier: 'confirm', policy: 'main' };
    await job.rival('apply', [{ kind: 'result', plan, authority, claimedAt: NOW, outcomes }]);
    await job.sweep();
    const { findings } = (await job.recorder()).ledger.summary;
    expect([findings.map((finding) => finding.plan), job.account.warnings]).toEqual([
      [job.account.results[0].plan],
      [],
    ]);
  });

  test('starts on no plan after a signal', async () => {
    const job = await queued({ claimed: false });
    job.controller.abort(new Error('stopped'));
    await expect(job.sweep()).rejects.toThrow('stopped');
    expect(job.table.reads).toEqual([]);
  });

  test('warns of a finding that it cannot read again, unless it must start over or has a bug', async () => {
    const job = await queued();
    await job.sweep();
    const sweepWith = (error) => {
      job.table.beforeRead = () => Promise.reject(error);
      return job.sweep();
    };
    await sweepWith(new OutageError('target', 'it is down'));
    await sweepWith(new InputError({ message: 'it is odd' }));
    await job.sweep(async () => undefined);
    expect(job.account.warnings).toEqual(
      [/is down$/, /is odd$/, /--dismiss/].map((text) => expect.stringMatching(text)),
    );
    for (const error of [new LedgerMoved('contacts'), new TypeError('a bug')])
      await expect(sweepWith(error)).rejects.toBe(error);
  });
});
