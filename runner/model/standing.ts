import type { Entry, Outcome, PullLink } from './entry.ts';
import type { PlanRef } from './layout.ts';
import type { Plan } from './plan.ts';
import type { Finished, Summary } from './summary.ts';

/** The data that `status`, `show` and `log` give, for the renderers and for `--json`. */

export type PlanState = 'pending' | 'approved' | 'applying' | Finished['as'];

export interface SpecStanding {
  spec: string;
  /** It has a ledger or a merged plan, but no file under `specs/`. */
  gone: boolean;
  summary: Summary;
  /** Of the pending and merged plans, by id. A queued plan is `approved`. */
  waiting: Record<string, { state: 'pending' | 'approved'; pull?: PullLink }>;
}

export interface PlanStanding {
  ref: PlanRef;
  hash: string;
  plan: Plan;
  state: PlanState;
  /** Why it ended or is held up, or the reviewer's reason for a no. */
  reason?: string;
  pull?: PullLink;
  /** The result's outcomes, with later rechecks taken in. */
  outcomes?: Outcome[];
  /** Its ledger entries, oldest first. */
  entries: Entry[];
}

/** One line of `log`: an operation's outcome, or another event. */
export interface LogLine {
  at: string;
  spec: string;
  plan?: string;
  event: Entry['kind'];
  approver?: string;
  outcome?: Outcome;
  detail?: string;
}

export interface Tampering {
  spec: string;
  commit: string;
  path: string;
  what: 'changed' | 'removed' | 'forged' | 'copied';
}
