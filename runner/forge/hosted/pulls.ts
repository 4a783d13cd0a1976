import type { PullRequest } from '../../model/forge.ts';
import { type PlanRef, planBranch } from '../../model/layout.ts';
import { unless } from './api.ts';
import { type ApiPull, accountOf, type Dialect } from './dialect.ts';

export function pullOf(dialect: Dialect, plan: PlanRef, pull: ApiPull): PullRequest {
  return {
    plan,
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    branch: pull.head.repo?.id === pull.base.repo.id ? dialect.branchOf(pull) : undefined,
    base: pull.base.ref,
    author: accountOf(pull.user),
    title: pull.title,
    description: pull.body ?? '',
  };
}

export async function ensurePull(
  dialect: Dialect,
  plan: PlanRef,
  { base, title, description }: { base: string; title: string; description: string },
  reviewers: readonly string[],
): Promise<ApiPull> {
  const head = planBranch(plan);
  const existing = await dialect.findPull(head, base);
  if (existing) return existing;
  let pull: ApiPull;
  try {
    pull = await dialect.api.request('POST ~/pulls', { head, base, title, body: description });
  } catch (error) {
    // Another run was quicker, or only the answer was lost.
    const opened = await dialect.findPull(head, base);
    if (!opened) throw error;
    pull = opened;
  }
  const author = pull.user?.login.toLowerCase();
  await askForReviews(
    dialect,
    pull,
    reviewers.filter((login) => login.toLowerCase() !== author),
  );
  return pull;
}

/** A courtesy, which must not fail the proposal. One name that the forge refuses fails the request for all. */
async function askForReviews(dialect: Dialect, pull: ApiPull, reviewers: readonly string[]): Promise<void> {
  if (reviewers.length === 0) return;
  const answer = await dialect.api
    .request('POST ~/pulls/{number}/requested_reviewers', { number: pull.number, reviewers })
    .catch(unless(404, 422))
    .catch(() => 'down');
  if (answer || reviewers.length === 1) return;
  for (const login of reviewers) await askForReviews(dialect, pull, [login]);
}

export async function closePull({ api }: Dialect, number: number): Promise<void> {
  // Both statuses say that it has been merged or closed meanwhile.
  await api.request('PATCH ~/pulls/{number}', { number, state: 'closed' }).catch(unless(412, 422));
}
