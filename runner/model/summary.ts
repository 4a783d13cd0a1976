import {
  type Claim,
  type Destination,
  type Ending,
  type Entry,
  isOpen,
  type MergedPlan,
  type Notice,
  type Outcome,
  type OutcomeStatus,
  type Proposal,
  type PullLink,
  type Result,
} from './entry.ts';
import type { PlanRef } from './layout.ts';
import type { PlanTier } from './plan.ts';
import type { Refusal } from './refusal.ts';
import type { Role } from './settings.ts';
import { DAY, later } from './time.ts';

export type Tally = Record<OutcomeStatus, number>;

/** A plan with outcomes that nothing has closed yet. */
interface Finding {
  plan: PlanRef;
  pull?: PullLink;
  since: string;
  open: number;
}

export interface StandingRefusal extends Refusal {
  role: Role;
  plan?: PlanRef;
  since: string;
}

export interface UnattendedResult {
  plan: PlanRef;
  tier: PlanTier;
  at: string;
  tally: Tally;
}

export interface Finished {
  plan: PlanRef;
  at: string;
  as: Ending | 'verified' | 'partial' | 'open';
  reason?: string;
}

/** What one spec's ledger amounts to now. It stays small however long the ledger grows. */
export interface Summary {
  lastRan: Partial<Record<Role, string>>;
  /** Proposed, and neither claimed nor ended. */
  pending: (Proposal & { at: string })[];
  /** The default branch is swept up to this commit, but for the plans in `merged`. */
  swept?: string;
  merged: MergedPlan[];
  claim?: Claim & { at: string };
  /** Unattended claims, for the rolling budget. */
  spent: { at: string; operations: number }[];
  undigested: UnattendedResult[];
  findings: Finding[];
  refusals: StandingRefusal[];
  corrections?: { count: number; keys: string[] };
  outbox: (Notice & { id: string; role: Role; to: Destination[] })[];
  /** The last few plans that finished, newest first. */
  recent: Finished[];
}

const RECENT = 5;
const WROTE: readonly Finished['as'][] = ['verified', 'partial', 'open'];

export function emptySummary(): Summary {
  return {
    lastRan: {},
    pending: [],
    merged: [],
    spent: [],
    undigested: [],
    findings: [],
    refusals: [],
    outbox: [],
    recent: [],
  };
}

export function tallyOf(outcomes: readonly { status: OutcomeStatus }[]): Tally {
  const tally: Tally = { verified: 0, mismatch: 0, failed: 0, unknown: 0, skipped: 0 };
  for (const { status } of outcomes) tally[status]++;
  return tally;
}

/** The state of a plan whose result has nothing open. It is verified only if every operation is. */
export function closedAs(outcomes: readonly Outcome[]): Finished['as'] {
  if (outcomes.every(({ status }) => status === 'verified')) return 'verified';
  if (outcomes.some(({ status }) => status !== 'skipped')) return 'partial';
  return outcomes.some(({ stale }) => stale) ? 'refused' : 'cancelled';
}

export function spentInLastDay({ spent }: Summary, now: Date): number {
  const since = later(now, -DAY);
  return spent.reduce((sum, { at, operations }) => (at > since ? sum + operations : sum), 0);
}

/** The budget that is spent or queued to be. */
export function committed(summary: Summary, now: Date): number {
  const queued = summary.pending
    .filter(({ tier }) => tier !== 'confirm')
    .flatMap(({ counts }) => Object.values(counts));
  return queued.reduce((sum, count) => sum + count, spentInLastDay(summary, now));
}

export function standingRefusal({ refusals }: Summary, role: Role, plan?: PlanRef): StandingRefusal | undefined {
  return refusals.find((refusal) => refusal.role === role && refusal.plan?.id === plan?.id);
}

/** Takes one checked entry into the summary. */
export function summarize(summary: Summary, entry: Entry): void {
  const { role, at } = entry;
  summary.lastRan[role] = at;
  if (entry.notice) summary.outbox.push({ ...entry.notice, id: `${role}-${entry.sequence}`, role });
  switch (entry.kind) {
    case 'proposal': {
      const { kind, plan, tier, request, counts, expiresAt, head } = entry;
      summary.pending.push({ kind, plan, tier, request, counts, expiresAt, head, at });
      return;
    }
    case 'claim': {
      const { kind, plan, nonce, deadline, operations, authority } = entry;
      settle(summary, plan, role);
      summary.claim = { kind, plan, nonce, deadline, operations, authority, at };
      summary.spent = summary.spent.filter((spent) => spent.at > later(at, -DAY));
      if (authority.tier !== 'confirm') summary.spent.push({ at, operations });
      return;
    }
    case 'result':
      takeResult(summary, entry);
      return;
    case 'recheck':
      for (const finding of summary.findings) if (finding.plan.id === entry.plan.id) finding.open = entry.stillOpen;
      summary.findings = summary.findings.filter(({ open }) => open > 0);
      return;
    case 'end':
      settle(summary, entry.plan, role);
      // A plan that is brought back and refused has still done what it did before.
      if (summary.recent.some(({ plan, as }) => plan.id === entry.plan.id && WROTE.includes(as))) return;
      finish(summary, { plan: entry.plan, at, as: entry.as, reason: entry.reason });
      return;
    case 'refusal': {
      const former = standingRefusal(summary, role, entry.plan);
      summary.refusals = summary.refusals.filter((refusal) => refusal !== former);
      if (entry.refusal) summary.refusals.push({ ...entry.refusal, role, plan: entry.plan, since: at });
      return;
    }
    case 'told':
      for (const notice of summary.outbox.filter((notice) => notice.role === role)) {
        notice.to = notice.to.filter(
          (to) => !entry.delivered.some((done) => done.notice === notice.id && done.to === to),
        );
      }
      summary.outbox = summary.outbox.filter(({ to }) => to.length > 0);
      return;
    case 'digest':
      summary.undigested = [];
      return;
    case 'swept':
      summary.swept = entry.commit;
      summary.merged = entry.merged;
      return;
    case 'corrections':
      summary.corrections = entry.count > 0 ? { count: entry.count, keys: entry.keys } : undefined;
      return;
    case 'rejection':
    case 'lift':
    case 'ran':
      return;
    default:
      entry satisfies never;
  }
}

function takeResult(summary: Summary, { plan, at, authority, outcomes, stopped }: Entry<Result>): void {
  if (summary.claim?.plan.id === plan.id) delete summary.claim;
  const open = outcomes.filter(isOpen).length;
  summary.findings = summary.findings.filter((finding) => finding.plan.id !== plan.id);
  if (open > 0) summary.findings.push({ plan, pull: authority.pull, since: at, open });
  if (authority.tier !== 'confirm')
    summary.undigested.push({ plan, tier: authority.tier, at, tally: tallyOf(outcomes) });
  finish(summary, { plan, at, as: open > 0 ? 'open' : closedAs(outcomes), reason: stopped });
}

/** The planner can withdraw its proposal, but only the apply job can take a merged plan off its own list. */
function settle(summary: Summary, { id }: PlanRef, role: Role): void {
  summary.pending = summary.pending.filter(({ plan }) => plan.id !== id);
  if (role === 'plan') return;
  summary.merged = summary.merged.filter((plan) => plan.id !== id);
  summary.refusals = summary.refusals.filter(({ plan }) => plan?.id !== id);
}

function finish(summary: Summary, finished: Finished): void {
  const others = summary.recent.filter(({ plan }) => plan.id !== finished.plan.id);
  summary.recent = [finished, ...others].sort((a, b) => b.at.localeCompare(a.at)).slice(0, RECENT);
}
