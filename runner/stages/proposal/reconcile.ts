import { canonical } from '../../model/canonical.ts';
import { shortId } from '../../model/layout.ts';
import type { Operation, Plan } from '../../model/plan.ts';
import { Policy } from '../../model/policy.ts';
import { tagged, withoutBoxes } from '../../model/sensitive.ts';
import type { Offered } from './batch.ts';
import { type Changes, without } from './changes.ts';
import type { Sorting } from './tiers.ts';

export interface Reconciled {
  /** Standing plans that already hold some of the changes. */
  kept: Offered[];
  superseded: { offered: Offered; reason: string }[];
  /** The changes that no standing plan holds. */
  rest: Changes;
}

function essence({ op, id, before, after }: Operation): string {
  return canonical([op, id ?? null, before, after]);
}

/** Sets new changes against the plans that stand, so that nobody is asked the same thing twice. */
export function reconcile(
  sorting: Sorting,
  changes: Changes,
  standing: readonly Offered[],
  planKey: string,
): Reconciled {
  const { spec, memory, observation, isRequest } = sorting;
  const fresh = new Map(changes.operations.map((operation) => [operation.key, operation]));
  const twinOf = (plan: Plan, stored: Operation): Operation | undefined => {
    const twin = fresh.get(stored.key);
    return twin && essence(tagged(plan.fields, twin, planKey)) === essence(withoutBoxes(plan.fields, stored))
      ? twin
      : undefined;
  };
  const isStillWanted = (plan: Plan): boolean => {
    const twins = plan.operations.flatMap((stored) => twinOf(plan, stored) ?? []);
    const policy = new Policy(spec, memory, twins, plan.window, observation.live);
    const passes = (twin: Operation, index: number): boolean => {
      const verdict = policy.judge(twin, observation.live.withKey(twin.key)[0]?.item);
      return 'tier' in verdict && (!verdict.concern || verdict.concern === plan.operations[index]?.note);
    };
    return twins.length === plan.operations.length && twins.every(passes);
  };

  const kept: Offered[] = [];
  const superseded: Reconciled['superseded'] = [];
  const held = new Map<string, { id: string; isSame: boolean }>();
  for (const offered of standing) {
    const { ref, plan, state } = offered;
    const overlaps = plan.operations.some(({ key }) => fresh.has(key));
    const isOurs = isRequest ? overlaps : plan.request.origin === 'evidence';
    if (state === 'pending' && isOurs && !isStillWanted(plan)) {
      superseded.push({
        offered,
        reason: isRequest ? 'a newer request changes the same records' : 'the evidence or the target has changed',
      });
    } else if (overlaps) {
      kept.push(offered);
      for (const stored of plan.operations)
        held.set(stored.key, { id: ref.id, isSame: twinOf(plan, stored) !== undefined });
    }
  }
  const news = { ...changes, operations: changes.operations.filter(({ key }) => !held.get(key)?.isSame) };
  const rest = without(news, ({ key }) => {
    const id = held.get(key)?.id;
    return id ? { cause: 'waiting', reason: `plan ${shortId(id)} changes this record first` } : undefined;
  });
  return { kept, superseded, rest };
}
