import { isFailure } from '../../model/errors.ts';
import { type PlanRef, shortId } from '../../model/layout.ts';
import type { Spec } from '../../model/spec.ts';
import { later, MINUTE } from '../../model/time.ts';
import { digestNotice } from '../../render/notices.ts';
import { announced } from '../audit/announce.ts';
import type { Account } from '../audit/attend.ts';
import { LedgerMoved, type Recorder } from '../audit/recorder.ts';
import { decide } from '../gate/index.ts';
import type { Run } from '../run.ts';
import { findCandidates } from './candidates.ts';
import { execute } from './execute.ts';
import { gather } from './gather.ts';
import { recover } from './recover.ts';
import { recheck, Unreadable } from './reread.ts';
import { turnDown } from './turn-down.ts';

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
    const plan = await gather(run, recorder, spec, main, candidate);
    const refusal = 'code' in plan ? plan : (decide(plan.facts) ?? (await execute(run, recorder, account, plan)));
    if (refusal) await turnDown(run, recorder, account, refusal, candidate, 'code' in plan ? undefined : plan);
  }
  for (const { plan } of findings)
    await recheck(run, recorder, spec, plan).catch((error: unknown) => account.warnings.push(staysOpen(plan, error)));
  await digestFormerDays(run, recorder);
}

/** A finding that cannot be read again is worth a warning, and holds nothing else up. */
function staysOpen({ id }: PlanRef, error: unknown): string {
  if (error instanceof LedgerMoved || !isFailure(error)) throw error;
  const warning = `plan ${shortId(id)} stays open: ${error.message}`;
  return error instanceof Unreadable
    ? `${warning}; close it with \`writepath verify ${shortId(id)} --dismiss <reason>\``
    : warning;
}

async function digestFormerDays({ clock, settings }: Run, recorder: Recorder): Promise<void> {
  const { spec, summary } = recorder.ledger;
  const today = clock.now().toISOString().slice(0, 10);
  if (summary.undigested.some(({ at }) => at < today))
    await recorder.decide([announced(settings, { kind: 'digest' }, digestNotice(spec, summary.undigested))]);
}
