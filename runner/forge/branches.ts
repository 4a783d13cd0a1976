import { OutageError } from '../model/errors.ts';
import { type PlanRef, planBranch } from '../model/layout.ts';
import type { Repository } from '../model/repository.ts';

export async function deletePlanBranch(repository: Repository, plan: PlanRef): Promise<void> {
  const branch = planBranch(plan);
  const result = await repository.push({ [branch]: null });
  // Some forges refuse to delete a branch that is already gone.
  if (result.status !== 'pushed' && (await repository.fetch()).branches.has(branch)) {
    throw new OutageError('forge', `cannot delete the branch ${branch}: ${result.reason}`);
  }
}
