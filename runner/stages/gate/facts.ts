import type { Permission } from '../../model/adapter.ts';
import type { Hosting, Merge } from '../../model/forge.ts';
import type { Live } from '../../model/live.ts';
import type { Memory } from '../../model/memory.ts';
import type { Draft, ResolvedTarget } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Commit, TreeEntry } from '../../model/repository.ts';
import type { Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import type { SignedPlan } from './signed-plan.ts';

/** Everything that the gate can know. It fetches nothing itself. */
export interface Facts {
  spec: Spec;
  now: Date;
  /** What is to be written, with sensitive values in the clear. */
  draft: Pick<Draft, 'tier' | 'window' | 'operations'>;
  memory: Memory;
  /** Unattended operations in the last 24 hours. */
  spent: number;

  signed: SignedPlan;
  settings: Settings;
  repository: string;
  /** Where the identities at hand would send their requests. */
  targets: ResolvedTarget[];
  /** The kinds of the entries in the plan's name since its ledger commit; null when the ledger lacks that commit. */
  history: string[] | null;
  /** Null for a plan that is queued on the ledger. */
  arrival: Arrival | null;

  live: Live;
  permission: Permission;
  ledgerIsProtected: boolean;
}

/** How a plan came onto the default branch. */
export interface Arrival {
  /** The commits on the first-parent line that touch the plan's folder, oldest first. */
  commits: Commit[];
  /** The plan's folder as it is now. */
  files: TreeEntry[];
  merge: Merge | undefined;
  hosting: Hosting;
  /** The link to `review.md` at a commit that holds these very bytes. */
  reviewUrl: string | undefined;
}

/** Every caller knows the spec and the time. */
export type KnownFacts = Pick<Facts, 'spec' | 'now'> & Partial<Facts>;

export type Rule = (facts: KnownFacts) => Refusal | undefined;

/** A rule that has its say once these facts are known. */
export function given<const Needed extends keyof Facts>(
  needed: readonly Needed[],
  check: (facts: Pick<Facts, Needed | 'spec' | 'now'>) => Refusal | undefined,
): Rule {
  return (facts) => (needed.every((name) => facts[name] !== undefined) ? check(facts as Facts) : undefined);
}
