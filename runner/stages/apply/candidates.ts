import type { MergedPlan } from '../../model/entry.ts';
import { type PlanRef, planAt } from '../../model/layout.ts';
import type { Ledger } from '../audit/ledger.ts';
import type { Recorder } from '../audit/recorder.ts';

export interface Candidate {
  ref: PlanRef;
  /** Undefined for a plan that is queued on the ledger. */
  merged?: MergedPlan;
}

/** The plans that have no result or end: merged ones in the order of their merges, then queued ones. */
export async function findCandidates(recorder: Recorder, main: string): Promise<Candidate[]> {
  const { spec, summary, tip } = recorder.ledger;
  const merged = new Map(summary.merged.map((plan) => [plan.id, plan]));
  if (summary.swept !== main) {
    for (const plan of await mergedSinceSweep(recorder.ledger, main))
      if (!merged.has(plan.id)) merged.set(plan.id, plan);
    if (tip !== undefined || merged.size > 0)
      recorder.riders = [{ kind: 'swept', commit: main, merged: [...merged.values()] }];
  }
  const queued = summary.pending.filter(({ tier, plan }) => tier !== 'confirm' && !merged.has(plan.id));
  return [
    ...[...merged.values()].map((plan) => ({ ref: { spec, month: plan.month, id: plan.id }, merged: plan })),
    ...queued.map(({ plan }) => ({ ref: plan })),
  ];
}

/** Merged plans are found on the default branch and not by the planner's word. A plan may be listed more than once. */
async function mergedSinceSweep({ remote, spec, summary }: Ledger, main: string): Promise<MergedPlan[]> {
  const { repository } = remote;
  const { swept, pending } = summary;
  const folder = `plans/${spec}`;
  const since = swept !== undefined && (await repository.isAncestor(swept, main)) ? swept : undefined;
  const [then, now] = await Promise.all([
    since && repository.objectId(since, folder),
    repository.objectId(main, folder),
  ]);
  // A plan that was merged and reverted leaves the folder as it was, and only a pending plan can have been.
  if (then === now && !pending.some(({ tier }) => tier === 'confirm')) return [];

  const commits = await repository.history(since, main, { folder, firstParent: true });
  return commits.flatMap(({ changes, parents }) =>
    changes.flatMap(({ path, status }) => {
      const ref = status === 'deleted' ? undefined : planAt(path);
      return ref ? [{ ...ref, since: parents[0] }] : [];
    }),
  );
}
