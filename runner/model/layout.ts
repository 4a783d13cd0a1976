import type { FileChange } from './repository.ts';

/** Where plans and ledgers live in a repository. */

export const PLAN_FILES = ['plan.json', 'plan.sig', 'review.md'] as const;
export type PlanFile = (typeof PLAN_FILES)[number];

const REGULAR_FILE = '100644';

export const PLAN_BRANCHES = 'writepath/plan/';
export const LEDGER_BRANCHES = 'writepath/ledger/';
/** Under the ledgers' pattern, with a name that no spec can have. */
export const PROBE_BRANCH = `${LEDGER_BRANCHES}_probe`;

/** Names one plan. */
export interface PlanRef {
  spec: string;
  /** `yyyy-mm` of its creation. */
  month: string;
  id: string;
}

export function planId(hash: string): string {
  return hash.slice(0, 32);
}

/** For people. Commands take any unique prefix. */
export function shortId(id: string): string {
  return id.slice(0, 12);
}

export function planFolder({ spec, month, id }: PlanRef): string {
  return `plans/${spec}/${month}/${id}`;
}

/** Whether a change adds the plan's three regular files and nothing else. */
export function addsOnlyPlan(changes: readonly FileChange[], plan: PlanRef): boolean {
  const added = changes.filter(({ status, mode }) => status === 'added' && mode === REGULAR_FILE);
  const isAdded = (name: PlanFile): boolean => added.some(({ path }) => path === `${planFolder(plan)}/${name}`);
  return changes.length === PLAN_FILES.length && PLAN_FILES.every(isAdded);
}

export function planAt(path: string): PlanRef | undefined {
  const [, spec, month, id] = /^plans\/([\w-]+)\/(\d{4}-\d\d)\/([0-9a-f]{32})\//.exec(path) ?? [];
  return spec && month && id ? { spec, month, id } : undefined;
}

export function planBranch({ spec, id }: Pick<PlanRef, 'spec' | 'id'>): string {
  return `${PLAN_BRANCHES}${spec}/${id}`;
}

export function ledgerBranch(spec: string): string {
  return `${LEDGER_BRANCHES}${spec}`;
}
