import type { Announced, Authority, End, PullLink } from '../../model/entry.ts';
import { isFailure } from '../../model/errors.ts';
import { type PlanRef, planFolder, shortId } from '../../model/layout.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { rejectionOf } from '../../model/sensitive.ts';
import type { Spec } from '../../model/spec.ts';
import { spentInLastDay } from '../../model/summary.ts';
import { later, MINUTE } from '../../model/time.ts';
import { digestNotice, endNotice } from '../../render/notices.ts';
import { announced, linkTo } from '../audit/announce.ts';
import { type Account, cleaned, stand } from '../audit/attend.ts';
import { LedgerMoved, type Recorder } from '../audit/recorder.ts';
import { readPlanFiles } from '../audit/stored-plan.ts';
import { approverFor } from '../gate/approval.ts';
import { decide } from '../gate/index.ts';
import { checkSignature } from '../gate/signed-plan.ts';
import { type Run, resolveTarget } from '../run.ts';
import { type Candidate, findCandidates } from './candidates.ts';
import { type Admitted, execute } from './execute.ts';
import { arrivalOf, unsealed } from './gather.ts';
import { recheck, recover, Unreadable } from './reread.ts';

/** How long after a claim's deadline a successor still waits, in case the clocks differ. */
const MARGIN = MINUTE;

/** Handles everything that one spec's ledger and the default branch hold for the apply job. */
export async function sweep(
  run: Run,
  recorder: Recorder,
  account: Account,
  specAt: (commit: string) => Promise<Spec | undefined>,
): Promise<void> {
  const { main } = run.remote.tips;
  const { claim, findings } = recorder.ledger.summary;
  if (claim && run.clock.now().toISOString() < later(claim.deadline, MARGIN)) {
    account.warnings.push(
      `another run has claimed plan ${shortId(claim.plan.id)}; it holds this spec until ${later(claim.deadline, MARGIN)} at most`,
    );
    return;
  }
  const candidates = await findCandidates(recorder, main);
  // An idle sweep does not even read the spec.
  const hasWork = claim !== undefined || candidates.length > 0 || findings.length > 0;
  const spec = hasWork ? await specAt(main) : undefined;

  if (claim) account.results.push(await recover(run, recorder, spec, claim));
  for (const candidate of candidates) {
    run.signal.throwIfAborted();
    await handle(run, recorder, account, spec, main, candidate);
  }
  for (const { plan } of findings) {
    await recheck(run, recorder, spec, plan).catch((error: unknown) => {
      if (error instanceof LedgerMoved || !isFailure(error)) throw error;
      const advice =
        error instanceof Unreadable
          ? `; close it with \`writepath verify ${shortId(plan.id)} --dismiss <reason>\``
          : '';
      account.warnings.push(`plan ${shortId(plan.id)} stays open: ${error.message}${advice}`);
    });
  }
  const { undigested } = recorder.ledger.summary;
  if (undigested.some(({ at }) => at.slice(0, 10) < run.clock.now().toISOString().slice(0, 10))) {
    await recorder.decide([announced(run.settings, { kind: 'digest' }, digestNotice(account.spec, undigested))]);
  }
}

async function handle(
  run: Run,
  recorder: Recorder,
  account: Account,
  spec: Spec | undefined,
  main: string,
  candidate: Candidate,
): Promise<void> {
  const { ledger, signer } = recorder;
  const { settings, environment, remote } = run;
  const merged = 'merged' in candidate ? candidate.merged : undefined;
  const { spec: name, month, id } = 'merged' in candidate ? candidate.merged : candidate.queued;
  const ref = { spec: name, month, id };
  const turnDown = async (refusal: Refusal, known?: PullLink, also: Announced[] = []): Promise<void> => {
    const pull = known ?? (merged && linkTo(await run.forge.findPull(ref)));
    await (refusal.final
      ? end(run, recorder, account, ref, refusal, pull, also)
      : stand(run, recorder, account, refusal, { plan: ref, pull }));
  };

  if (merged && !(await remote.repository.objectId(main, planFolder(ref))))
    return turnDown(refuse('cancelled', 'its merge was reverted'));
  const signed = checkSignature(
    ref,
    await readPlanFiles(remote.repository, merged ? main : ledger.tip, ref),
    settings.keys.plan,
  );
  if (!('plan' in signed)) return turnDown(signed);
  if (!spec) return turnDown(refuse('spec-gone', `the default branch has no spec named ${name}`));
  const operations = unsealed(signed, signer);
  if (!Array.isArray(operations)) return turnDown(operations);

  const { plan } = signed;
  const [files, arrival, memory, repository] = await Promise.all([
    ledger.filesAbout(ref, plan.ledger),
    merged ? arrivalOf(run, ledger, spec, main, merged, signed) : null,
    ledger.memory(),
    remote.repository.name(),
  ]);
  const now = run.clock.now();
  const facts: Admitted = {
    spec,
    now,
    signed,
    settings,
    repository,
    memory,
    arrival,
    draft: { tier: plan.tier, window: plan.window, operations },
    spent: spentInLastDay(ledger.summary, now),
    targets: [resolveTarget(spec, environment, 'read'), resolveTarget(spec, environment, 'write')],
    history: files?.map(({ kind }) => kind) ?? null,
  };
  const merge = arrival?.merge;
  const pull = linkTo(merge?.pull);
  const authority: Authority = {
    tier: plan.tier,
    approver: approverFor(settings, merge?.mergedBy)?.login,
    approvedAt: merge?.mergedAt,
    pull,
    policy: main,
  };
  const refusal = decide(facts) ?? (await execute(run, recorder, account, facts, authority));
  const keys = new Set(refusal?.code === 'dropped' ? refusal.keys : []);
  const dropped = plan.operations.filter(({ key }) => keys.has(key));
  if (refusal) await turnDown(refusal, pull, dropped.length > 0 ? [rejectionOf(ref, plan.fields, dropped)] : []);
}

async function end(
  run: Run,
  recorder: Recorder,
  account: Account,
  plan: PlanRef,
  found: Refusal,
  pull: PullLink | undefined,
  also: readonly Announced[],
): Promise<void> {
  const refusal = cleaned(run, found);
  const { code, reason } = refusal;
  const event: End = {
    kind: 'end',
    plan,
    as: code === 'cancelled' || code === 'expired' ? code : 'refused',
    reason,
    refusal,
  };
  await recorder.decide([announced(run.settings, event, endNotice(event, pull)), ...also]);
  account.ended.push(event);
  if (code !== 'cancelled') account.refused(refusal, true, plan);
}
