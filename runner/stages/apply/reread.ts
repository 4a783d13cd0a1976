import { canonical } from '../../model/canonical.ts';
import type { Claim, Outcome, Result } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import type { PlanRef } from '../../model/layout.ts';
import { openOutcomes } from '../../model/memory.ts';
import type { Operation } from '../../model/plan.ts';
import { planFields } from '../../model/record.ts';
import type { KeyPair } from '../../model/signature.ts';
import type { Spec } from '../../model/spec.ts';
import type { Recorder } from '../audit/recorder.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import { openReader, type Run, resolveTarget, type Surroundings, using } from '../run.ts';
import { readOnce, type Sighting } from '../verify.ts';
import { unsealed } from './gather.ts';
import { closingEvents, outcomesOf, resultEvents } from './outcomes.ts';
import { fateOf } from './waves.ts';

/** Why a plan's records cannot be read back with the spec as it is now. */
export class Unreadable extends InputError {
  constructor(reason: string) {
    super({ message: `the plan cannot be read back: ${reason}`, fix: 'look at the records in the target' });
  }
}

/** Reads a plan's records once more, long after its write. `known` picks operations, and gives the ids of new records. */
export async function reread(
  surroundings: Surroundings,
  spec: Spec | undefined,
  signed: SignedPlan,
  keys: KeyPair | undefined,
  known: readonly (Pick<Outcome, 'key' | 'id'> & Partial<Pick<Outcome, 'status'>>)[],
): Promise<Map<string, Sighting>> {
  const { ref, plan } = signed;
  if (!spec) throw new Unreadable('its spec is gone');
  const isKnown = (field: object): boolean =>
    planFields(spec).some((current) => canonical(current) === canonical(field));
  if (!plan.fields.every(isKnown)) throw new Unreadable("the spec's fields have changed");
  if (resolveTarget(spec, surroundings.environment, 'read').address !== plan.target.address)
    throw new Unreadable('this job has another target');
  const plain = unsealed(signed, keys ?? { publicKey: '', secretKey: '' });
  if (!Array.isArray(plain)) throw new Unreadable('its sensitive values are sealed to another key');

  const ids = new Map(known.map(({ key, id }) => [key, id]));
  const operations = plain.flatMap((operation): Operation[] =>
    ids.has(operation.key) ? [{ ...operation, id: ids.get(operation.key) }] : [],
  );
  if (operations.length === 0) return new Map();
  const { clock, signal } = surroundings;
  // The written fields may have been right all along, so they alone cannot close such an outcome.
  const doubted = new Set(
    known.filter(({ status }) => status === 'mismatch' || status === 'unknown').map(({ key }) => key),
  );
  return using(openReader(spec, plan.window, surroundings), (reader) =>
    readOnce({ spec, planId: ref.id, window: plan.window, reader, clock, signal }, operations, (key) =>
      doubted.has(key),
    ),
  );
}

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
  await recorder.decide(resultEvents(run.settings, ledger.summary, await ledger.memory(), result));
  return result;
}

/** Reads a plan's open operations again. */
export async function recheck(run: Run, recorder: Recorder, spec: Spec | undefined, ref: PlanRef): Promise<void> {
  const { ledger, signer } = recorder;
  const open = openOutcomes(await ledger.memory(), ref.id);
  await closeMatching(run, recorder, ref, await reread(run, spec, await requirePlan(ledger, ref), signer, open));
}

/** Closes those of a plan's open outcomes that a read has found as they should be. */
export async function closeMatching(
  run: Run,
  recorder: Recorder,
  ref: PlanRef,
  sightings: ReadonlyMap<string, Sighting>,
): Promise<void> {
  const { ledger } = recorder;
  const memory = await ledger.memory();
  const closed = openOutcomes(memory, ref.id).flatMap((outcome): Outcome[] => {
    const sighting = sightings.get(outcome.key);
    return sighting?.matches
      ? [{ ...outcome, status: 'verified', id: outcome.id ?? sighting.id, read: sighting.read, reason: undefined }]
      : [];
  });
  await recorder.decide(closingEvents(run.settings, ledger.summary, memory, ref, closed));
}
