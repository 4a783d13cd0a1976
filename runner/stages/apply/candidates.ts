import type { MergedPlan } from '../../model/entry.ts';
import { type PlanRef, planAt } from '../../model/layout.ts';
import type { Recorder } from '../audit/recorder.ts';

export type Candidate = { queued: PlanRef } | { merged: MergedPlan };

/**
 * The plans that have no result or end: merged ones in the order of their merges, then queued ones. Merged plans are
 * found on the default branch and not by the planner's word, and only commits since the last sweep are looked at.
 */
export async function findCandidates(recorder: Recorder, main: string): Promise<Candidate[]> {
  const { remote, spec, summary } = recorder.ledger;
  const { repository } = remote;
  const folder = `plans/${spec}`;
  const merged = new Map(summary.merged.map((plan) => [plan.id, plan]));

  if (summary.swept !== main) {
    const since =
      summary.swept !== undefined && (await repository.isAncestor(summary.swept, main)) ? summary.swept : undefined;
    // A plan that was merged and reverted leaves the folder as it was, and only a pending plan can have been.
    const mayBeReverted = summary.pending.some(({ tier }) => tier === 'confirm');
    const [then, now] = await Promise.all([
      since && repository.objectId(since, folder),
      repository.objectId(main, folder),
    ]);
    const commits =
      then !== now || mayBeReverted ? await repository.history(since, main, { folder, firstParent: true }) : [];
    for (const { changes, parents } of commits) {
      for (const { path, status } of changes) {
        const ref = status === 'deleted' ? undefined : planAt(path);
        if (ref && !merged.has(ref.id)) merged.set(ref.id, { ...ref, since: parents[0] });
      }
    }
    if (recorder.ledger.tip !== undefined || merged.size > 0)
      recorder.riders = [{ kind: 'swept', commit: main, merged: [...merged.values()] }];
  }
  const queued = summary.pending.filter(({ tier, plan }) => tier !== 'confirm' && !merged.has(plan.id));
  return [...[...merged.values()].map((plan) => ({ merged: plan })), ...queued.map(({ plan }) => ({ queued: plan }))];
}
