import type { Memory } from '../../model/memory.ts';
import { compareOperations, type Draft, type LeftOut, type Operation, type PlanTier } from '../../model/plan.ts';
import { looksAtWholePlan, Policy, stricter } from '../../model/policy.ts';
import { planFields } from '../../model/record.ts';
import { type Refusal, type RefusalCode, refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import type { Observation } from '../evidence/index.ts';
import { decide } from '../gate/index.ts';
import type { Changes } from './changes.ts';

const PLAN_TIERS: readonly PlanTier[] = ['autonomous', 'notify', 'confirm'];
const REFUSED: readonly (LeftOut['cause'] & RefusalCode)[] = ['vetoed', 'not-allowed', 'rule-failed', 'ambiguous'];

/** The next run takes these up again, but nothing repeats a request. */
const REFUSED_IN_A_REQUEST: typeof REFUSED = [...REFUSED, 'rejected', 'waiting'];

export interface Sorting {
  spec: Spec;
  observation: Observation;
  memory: Memory;
  /** Unattended operations that count against the budget already. */
  spent: number;
  /** A request is taken whole or not at all. */
  isRequest: boolean;
}

export interface Drafted {
  /** At most one for each tier, the most lenient first. */
  drafts: Draft[];
  leftOut: LeftOut[];
  refusal?: Refusal;
}

/** Sorts the operations into one draft for each tier, such that each passes the gate as a plan of its own. */
export function sortIntoTiers(sorting: Sorting, changes: Changes): Drafted {
  const { spec, observation, memory, spent, isRequest } = sorting;
  const { at: now, window, live } = observation;
  const stopped =
    changes.refusal ?? decide({ spec, now, draft: { tier: 'confirm', window, operations: changes.operations } });
  if (stopped) return { drafts: [], leftOut: changes.leftOut, refusal: stopped };

  const { groups, denied } = groupByTier(sorting, changes.operations);
  const leftOut = [...changes.leftOut, ...denied];
  const refusal = refusalFor(leftOut, isRequest ? REFUSED_IN_A_REQUEST : REFUSED);
  if (refusal && isRequest) return { drafts: [], leftOut, refusal };
  const drafts = PLAN_TIERS.filter((tier) => groups[tier].length > 0).map((tier) =>
    draftOf(spec, observation, tier, groups[tier].sort(compareOperations), leftOut),
  );
  const objection = drafts.map((draft) => decide({ spec, now, draft, memory, live, spent })).find(Boolean);
  return objection ? { drafts: [], leftOut, refusal: objection } : { drafts, leftOut, refusal };
}

function groupByTier(
  { spec, observation: { window, live }, memory, spent }: Sorting,
  all: readonly Operation[],
): { groups: Record<PlanTier, Operation[]>; denied: LeftOut[] } {
  const denied: LeftOut[] = [];
  const groups: Record<PlanTier, Operation[]> = { autonomous: [], notify: [], confirm: [] };
  const judge = (operations: readonly Operation[], atLeast: PlanTier): void => {
    const policy = new Policy(spec, memory, operations, window, live);
    for (const operation of operations) {
      const { key, id } = operation;
      const verdict = policy.judge(operation, id === undefined ? undefined : live.withId(id)?.item);
      if ('cause' in verdict) denied.push({ key, cause: verdict.cause, reason: verdict.reason });
      else if (!verdict.concern) groups[stricter(verdict.tier, atLeast)].push(operation);
      else groups.confirm.push({ ...operation, note: verdict.concern, ...(memory.stale.has(key) && { apart: true }) });
    }
  };
  judge(all, 'autonomous');

  let left = spec.limits.unattended - spent;
  for (const tier of PLAN_TIERS) {
    // The gate sees only one plan's operations, so rules over `plan` must hold for each group by itself too.
    for (let size = -1; looksAtWholePlan(spec) && size !== groups[tier].length; ) {
      size = groups[tier].length;
      judge(groups[tier].splice(0).sort(compareOperations), tier);
    }
    if (tier === 'confirm') continue;
    // All of a group or none: a change too large for the budget is the kind that a person should see whole.
    if (groups[tier].length > left) groups.confirm = groups.confirm.concat(groups[tier].splice(0));
    left -= groups[tier].length;
  }
  return { groups, denied };
}

export function draftOf(
  spec: Spec,
  { target, window, stamps }: Observation,
  tier: PlanTier,
  operations: Operation[],
  leftOut: LeftOut[],
): Draft {
  const { name, digest, document } = spec;
  const { description, records } = document;
  return {
    spec: { name, digest, description },
    target,
    tier,
    window,
    evidence: stamps,
    fields: planFields(spec),
    reversible: records.reversible,
    leftOut,
    operations,
  };
}

function refusalFor(leftOut: readonly LeftOut[], causes: typeof REFUSED): Refusal | undefined {
  const refused = leftOut.filter(({ cause }) => causes.some((code) => code === cause));
  const [first] = refused;
  if (!first) return undefined;
  const more = refused.length > 1 ? ` (and ${refused.length - 1} more)` : '';
  return refuse(first.cause as RefusalCode, `${first.key}: ${first.reason}${more}`, {
    keys: refused.map(({ key }) => key),
  });
}
