import type { PullRequest } from '../../model/forge.ts';
import { addsOnlyPlan, type PlanRef, planBranch } from '../../model/layout.ts';
import { refuse } from '../../model/refusal.ts';
import type { FileChange, TreeEntry } from '../../model/repository.ts';
import { renderPull } from '../../render/description.ts';
import { renderReview } from '../../render/review.ts';
import { given } from './facts.ts';
import type { SignedPlan } from './signed-plan.ts';

/** The gate is asked several times as facts come in, and a large review takes a while to render. */
const reviewed = new WeakSet<SignedPlan>();

/** Rule 3. */
export const checkReview = given(['signed'], ({ signed }) => {
  if (!reviewed.has(signed) && !signed.review?.equals(Buffer.from(renderReview(signed.plan, signed.hash)))) {
    return refuse('review-differs', 'review.md is not what the plan renders to');
  }
  reviewed.add(signed);
  return undefined;
});

export function describesPlan(pull: PullRequest, { plan, hash }: SignedPlan, reviewUrl: string | undefined): boolean {
  if (plan.approval.forge === 'git') return true;
  const { title, description } = renderPull(plan, hash, reviewUrl);
  return pull.title === title && pull.description === description;
}

/** Rule 3. */
export const checkDescription = given(['signed', 'arrival'], ({ signed, arrival }) => {
  if (!arrival?.merge) return undefined;
  if (!describesPlan(arrival.merge.pull, signed, arrival.reviewUrl)) {
    return refuse('review-differs', "the pull request's title or description is not what the plan renders to");
  }
  return arrival.merge.descriptionEdited
    ? refuse('review-differs', "the pull request's title or description was edited")
    : undefined;
});

/** Whether a change adds the plan's three regular files, with the bytes that they have now, and nothing else. */
export function addsExactly(changes: readonly FileChange[], ref: PlanRef, files: readonly TreeEntry[]): boolean {
  const isCurrent = ({ path, blob }: FileChange): boolean => blob === files.find((file) => file.path === path)?.blob;
  return addsOnlyPlan(changes, ref) && changes.every(isCurrent);
}

/** Rule 4. */
export const checkFiles = given(['signed', 'arrival'], ({ signed: { ref }, arrival }) => {
  if (!arrival) return undefined;
  const { commits, files, merge } = arrival;
  const [landing, ...since] = commits;
  if (since.length > 0)
    return refuse('files-differ', "the plan's files were changed on the default branch after the merge");
  if (!landing || !addsExactly(landing.changes, ref, files)) {
    return refuse('files-differ', "the merge did not bring exactly the plan's three regular files");
  }
  if (merge?.landing !== 'own') return undefined;
  if (merge.pull.branch !== planBranch(ref))
    return refuse('files-differ', "the pull request does not come from the plan's branch");
  return addsExactly(merge.files, ref, files)
    ? undefined
    : refuse('files-differ', "the pull request does not add exactly the plan's three files");
});
