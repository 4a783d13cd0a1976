import type { Values } from './data.ts';
import type { PlanRef } from './layout.ts';
import type { Counts, Operation, PlanRequest, PlanTier } from './plan.ts';
import type { Refusal } from './refusal.ts';
import type { Channel, Role } from './settings.ts';

export const OUTCOME_STATUSES = ['verified', 'mismatch', 'failed', 'unknown', 'skipped'] as const;
export type OutcomeStatus = (typeof OUTCOME_STATUSES)[number];

/** What became of one operation. Sensitive values stay sealed, and are not among `read`. */
export interface Outcome extends Pick<Operation, 'op' | 'key' | 'id' | 'before' | 'after' | 'changed'> {
  status: OutcomeStatus;
  /** The written fields as the readback found them; null when it found no record. */
  read?: Values | null;
  reason?: string;
  /** It was skipped because the record had changed. */
  stale?: boolean;
}

export function isOpen({ status }: Pick<Outcome, 'status'>): boolean {
  return status === 'mismatch' || status === 'failed' || status === 'unknown';
}

export interface PullLink {
  number: number;
  url: string;
}

/** On whose word a plan runs. An unattended plan has no approver. */
export interface Authority {
  tier: PlanTier;
  approver?: string;
  approvedAt?: string;
  pull?: PullLink;
  /** The default branch's commit whose settings and spec the gate went by. */
  policy: string;
}

/** A message for people. It waits on the ledger until each of its channels has taken it. */
export interface Notice {
  /** The runner's own words: never outside text. */
  title: string;
  /** Plain text for chat, with outside text on single lines. */
  text: string;
  /** For the forge: a comment on `pull`, or else an issue. */
  markdown: string;
  url?: string;
  pull?: number;
  /** Names the issue, so that a later notice can update or close it. */
  issue?: { marker: string; open: boolean };
  /** The plan whose pull request the message links, once that is open. */
  links?: PlanRef;
  /** The plan whose pull request is closed on delivery. */
  closes?: PlanRef;
}

export type Destination = Channel | 'forge';

export type Ending = 'rejected' | 'superseded' | 'expired' | 'cancelled' | 'refused';

export interface Proposal {
  kind: 'proposal';
  plan: PlanRef;
  tier: PlanTier;
  request: PlanRequest;
  counts: Counts;
  expiresAt: string;
  /** The commit on the plan's branch. A queued plan has none. */
  head?: string;
}

export interface Claim {
  kind: 'claim';
  plan: PlanRef;
  nonce: string;
  deadline: string;
  operations: number;
  authority: Authority;
}

export interface Result {
  kind: 'result';
  plan: PlanRef;
  authority: Authority;
  claimedAt: string;
  /** A later run made this result by reading, since the claim's holder left none. */
  recovered?: boolean;
  /** Why the plan stopped early. */
  stopped?: string;
  outcomes: Outcome[];
}

/** A later read that closes open outcomes, or a person's word that they need no more attention. */
export interface Recheck {
  kind: 'recheck';
  plan: PlanRef;
  /** The outcomes that it closes. */
  outcomes: Outcome[];
  stillOpen: number;
  dismissed?: string;
}

export interface End {
  kind: 'end';
  plan: PlanRef;
  as: Ending;
  reason: string;
  refusal?: Refusal;
}

/** Operations that people said no to, by closing, dropping or undoing. */
export interface Rejection {
  kind: 'rejection';
  plan: PlanRef;
  operations: { key: string; fingerprint: string }[];
}

export interface MergedPlan extends PlanRef {
  /** A commit of the default branch from before the plan arrived, which bounds the search for it. */
  since?: string;
}

/** Records that someone changed in the target and that the planner leaves alone. It lists the first few keys. */
interface Corrections {
  kind: 'corrections';
  count: number;
  keys: string[];
}

export type Event =
  | Proposal
  | Claim
  | Result
  | Recheck
  | End
  | Rejection
  | Corrections
  | { kind: 'lift'; plan: PlanRef }
  /** Holds up one plan, or the signer's whole run. Null clears it. */
  | { kind: 'refusal'; plan?: PlanRef; refusal: Refusal | null }
  | { kind: 'told'; delivered: { notice: string; to: Destination }[] }
  | { kind: 'digest' }
  /** Up to this commit of the default branch, only these merged plans have no result or end. */
  | { kind: 'swept'; commit: string; merged: MergedPlan[] }
  /** Shows that the job is alive on a day when it has nothing else to record. */
  | { kind: 'ran' };

/** An event, with the message that announces it. */
export type Announced<E extends Event = Event> = E & { notice?: Notice & { to: Destination[] } };

export type Entry<E extends Event = Event> = Announced<E> & {
  format: 1;
  spec: string;
  role: Role;
  /** Counts this role's entries on this ledger, so that a copy of an old entry counts for nothing. */
  sequence: number;
  at: string;
};
