import type { PullLink } from '../model/entry.ts';
import type { Counts } from '../model/plan.ts';
import type { SpecStanding } from '../model/standing.ts';
import { plural } from './words.ts';

/** What `status` and the dashboard both say about a spec. */

export interface Waiting {
  id: string;
  state: 'pending' | 'approved';
  pull?: PullLink;
  counts?: Counts;
  expiresAt?: string;
}

export function waitingPlans({ summary, waiting }: SpecStanding): Waiting[] {
  const plans = new Map<string, Waiting>();
  for (const { plan, tier, counts, expiresAt } of summary.pending)
    plans.set(plan.id, { id: plan.id, state: tier === 'confirm' ? 'pending' : 'approved', counts, expiresAt });
  for (const { id } of summary.merged) plans.set(id, { ...plans.get(id), id, state: 'approved' });
  for (const [id, known] of Object.entries(waiting)) plans.set(id, { ...plans.get(id), id, ...known });
  return [...plans.values()];
}

export type Condition = 'refused' | 'open' | 'spec is gone' | 'applying' | 'waiting' | 'has not run' | 'nothing to do';

/** The one thing that most needs saying. */
export function conditionOf(standing: SpecStanding): Condition {
  const { refusals, findings, claim, lastRan } = standing.summary;
  if (refusals.length > 0) return 'refused';
  if (findings.length > 0) return 'open';
  if (standing.gone) return 'spec is gone';
  if (claim) return 'applying';
  if (waitingPlans(standing).length > 0) return 'waiting';
  return lastRan.plan || lastRan.apply ? 'nothing to do' : 'has not run';
}

export function leftAlone(count: number): string {
  return `${plural(count, 'record')} corrected in the target and left alone`;
}
