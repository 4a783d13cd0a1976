import type { Claim, Result } from '../../model/entry.ts';
import type { Spec } from '../../model/spec.ts';
import { resultEvents } from '../audit/findings.ts';
import type { Recorder } from '../audit/recorder.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { Run } from '../run.ts';
import { fateOf, outcomesOf } from './outcomes.ts';
import { reread, Unreadable } from './reread.ts';

/** Closes a claim whose holder is gone, by reading alone: what landed is verified, and the rest is unknown. */
export async function recover(
  run: Run,
  recorder: Recorder,
  spec: Spec | undefined,
  claim: Claim & { at: string },
): Promise<Result> {
  const { ledger, signer } = recorder;
  const signed = await requirePlan(ledger, claim.plan);
  const { operations } = signed.plan;
  const sightings = await reread(run, spec, signed, signer, operations).catch((error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    return new Map(operations.map(({ key }) => [key, { matches: false, reason: error.message }]));
  });
  const lost = { status: 'unknown', reason: 'the run that claimed the plan left no result' } as const;
  const fates = new Map([...sightings].map(([key, sighting]) => [key, fateOf(lost, sighting)]));
  const outcomes = outcomesOf(signed.plan, fates, run.environment);
  const result: Result = {
    kind: 'result',
    plan: claim.plan,
    authority: claim.authority,
    claimedAt: claim.at,
    recovered: true,
    outcomes,
  };
  await recorder.decide(await resultEvents(run.settings, ledger, result));
  return result;
}
