import type { DataMap, Values } from '../../model/data.ts';
import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { looksAtWholePlan, Policy, stricter } from '../../model/policy.ts';
import { differingFields, valueAt } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import { type Facts, given } from './facts.ts';

interface Staleness {
  code: 'stale' | 'ambiguous';
  reason: string;
}

export type StateCheck = (operation: Operation, live: Live) => Staleness | undefined;

/** Rule 11 for one record at a time: before the claim, before each wave, and under a target's lock. */
export function stateCheck({ spec, draft, memory }: Pick<Facts, 'spec' | 'draft' | 'memory'>): StateCheck {
  const policy = new Policy(spec, memory, draft.operations, draft.window);
  const stale = (reason: string): Staleness => ({ code: 'stale', reason });
  const judge = (operation: Operation, item?: DataMap): Staleness | undefined => {
    const verdict = policy.judge(operation, item);
    if ('cause' in verdict) return stale(verdict.reason);
    return stricter(verdict.tier, draft.tier) === draft.tier
      ? undefined
      : stale(`it needs the tier ${verdict.tier} now`);
  };
  // A new record's verdict can turn only on the rest of the plan.
  const judgeNew = looksAtWholePlan(spec) ? judge : () => undefined;
  return (operation, live) => {
    const { op, key, id, before } = operation;
    if (op === 'append') return memory.written.has(key) ? stale('it has been added before') : judgeNew(operation);
    const namesakes = live.withKey(key);
    if (namesakes.length > 1) return { code: 'ambiguous', reason: `${namesakes.length} records have this key` };
    const [record] = namesakes;
    if (op === 'create') return record ? stale('it exists already') : judgeNew(operation);
    if (!record) return stale('it is gone, or no longer in scope');
    if (record.id !== id) return stale('its key belongs to another record now');

    const values = live.valuesOf(record);
    const moved = differingFields(spec.fields, before, values);
    if (moved.length > 0) return stale(`${moved.map((field) => field.name).join(', ')} changed in the target`);
    return judge(asSpelledLive(operation, values), record.item);
  };
}

/** Values that compare as equal can differ, as in letter case, and rules must not go by the planner's spelling. */
function asSpelledLive(operation: Operation, before: Values): Operation {
  const { after, changed } = operation;
  const written = after && changed.map((name) => [name, valueAt(after, name) ?? null]);
  return { ...operation, before, after: written && { ...before, ...Object.fromEntries(written) } };
}

/** Whether the plan goes on without this record, should it be stale. The ledger must bear out that it is set apart. */
export function maySkip({ spec, memory }: Pick<Facts, 'spec' | 'memory'>, { key, apart }: Operation): boolean {
  return spec.document.onStale === 'skip' || (apart === true && memory.stale.has(key));
}

/** Rule 11. */
export const checkState = given(['signed', 'draft', 'memory', 'live'], (facts) => {
  const check = stateCheck(facts);
  const found = facts.draft.operations.flatMap((operation) => {
    const staleness = maySkip(facts, operation) ? undefined : check(operation, facts.live);
    return staleness ? [{ ...staleness, key: operation.key }] : [];
  });
  const [first] = found;
  if (!first) return undefined;
  const more = found.length > 1 ? ` (and ${found.length - 1} more)` : '';
  return refuse(first.code, `${first.key}: ${first.reason}${more}`, { keys: found.map(({ key }) => key) });
});

/** Rules over `plan` must hold for what will really be written: an operation that is skipped balances no total. */
export const checkRemainder = given(['signed', 'draft', 'memory', 'live'], (facts) => {
  const { spec, draft, memory, live } = facts;
  if (!looksAtWholePlan(spec)) return undefined;
  const check = stateCheck(facts);
  const operations = draft.operations.flatMap((operation) => {
    const [record] = live.withKey(operation.key);
    return check(operation, live) ? [] : [record ? asSpelledLive(operation, live.valuesOf(record)) : operation];
  });
  const recheck = stateCheck({ spec, memory, draft: { ...draft, operations } });
  for (const operation of operations) {
    const lapse = recheck(operation, live);
    if (lapse) return refuse('stale', `${operation.key}, without the records that have changed: ${lapse.reason}`);
  }
  return undefined;
});
