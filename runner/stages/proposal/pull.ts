import type { PullRequest } from '../../model/forge.ts';
import { type PlanRef, planBranch, planFolder } from '../../model/layout.ts';
import { renderPull } from '../../render/description.ts';
import { addsExactly, describesPlan } from '../gate/integrity.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import type { Run } from '../run.ts';
import type { Prepared } from './sign.ts';

/** By commit, not by branch: what it shows cannot be swapped, and it outlives the branch. */
export function reviewUrl({ forge }: Run, ref: PlanRef, head: string | undefined): string | undefined {
  return head && forge.fileUrl(head, `${planFolder(ref)}/review.md`);
}

export function openPull(
  run: Run,
  { ref, plan, hash, head }: Pick<Prepared, 'ref' | 'plan' | 'hash' | 'head'>,
): Promise<PullRequest> {
  const reviewers = run.settings.approvers.map(({ login }) => login);
  return run.forge.ensurePull(ref, renderPull(plan, hash, reviewUrl(run, ref, head)), reviewers);
}

/** Why a pull request is no longer the one that was opened at `head`, if so. */
export async function whyVoid(
  run: Run,
  pull: PullRequest,
  signed: SignedPlan,
  head: string | undefined,
): Promise<string | undefined> {
  if (!describesPlan(pull, signed, reviewUrl(run, signed.ref, head))) return "someone edited its pull request's text";
  return (await isUntouched(run, signed.ref, head)) ? undefined : 'someone changed its branch';
}

/** The gate would refuse such a branch too, but only once its other changes had been merged. */
async function isUntouched(
  { remote: { repository, tips } }: Run,
  ref: PlanRef,
  head: string | undefined,
): Promise<boolean> {
  const tip = tips.branches.get(planBranch(ref));
  if (tip === undefined || head === undefined || tip === head) return true;
  return addsExactly(await repository.branchChanges(tips.main, tip), ref, await repository.list(head, planFolder(ref)));
}
