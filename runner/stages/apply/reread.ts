import { canonical } from '../../model/canonical.ts';
import type { Outcome } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import type { PlanRef } from '../../model/layout.ts';
import { openOutcomes } from '../../model/memory.ts';
import type { Operation } from '../../model/plan.ts';
import { planFields } from '../../model/record.ts';
import type { KeyPair } from '../../model/signature.ts';
import type { Spec } from '../../model/spec.ts';
import { closingEvents } from '../audit/findings.ts';
import type { Recorder } from '../audit/recorder.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import { openReader, type Run, resolveTarget, type Surroundings, using } from '../run.ts';
import { readLive, type Sighting, sight } from '../verify.ts';
import { unsealed } from './unseal.ts';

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
  const plain = unsealed(signed, keys);
  if ('code' in plain) throw new Unreadable('its sensitive values are sealed to another key');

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
  return using(openReader(spec, plan.window, surroundings), async (reader) => {
    const readback = { spec, planId: ref.id, window: plan.window, reader, clock, signal };
    const live = await readLive(readback, operations);
    return new Map(
      operations.map((operation) => [operation.key, sight(readback, live, operation, doubted.has(operation.key))]),
    );
  });
}

/** Reads a plan's open operations again. */
export async function recheck(run: Run, recorder: Recorder, spec: Spec | undefined, ref: PlanRef): Promise<void> {
  const { ledger, signer } = recorder;
  const open = openOutcomes(await ledger.memory(), ref.id);
  // A result of this very run may have closed them.
  if (open.length === 0) return;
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
  const closed = openOutcomes(await ledger.memory(), ref.id).flatMap((outcome): Outcome[] => {
    const sighting = sightings.get(outcome.key);
    return sighting?.matches
      ? [{ ...outcome, status: 'verified', id: outcome.id ?? sighting.id, read: sighting.read, reason: undefined }]
      : [];
  });
  await recorder.decide(await closingEvents(run.settings, ledger, ref, closed));
}
