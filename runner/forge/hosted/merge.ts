import { setTimeout as sleep } from 'node:timers/promises';
import type { Merge, Review } from '../../model/forge.ts';
import { type PlanRef, planBranch } from '../../model/layout.ts';
import type { FileChange, Repository } from '../../model/repository.ts';
import { type ApiPull, type ApiUser, accountOf, type Dialect } from './dialect.ts';
import type { Posts } from './posts.ts';
import { pullOf } from './pulls.ts';

interface ApiReview {
  id: number;
  user: ApiUser | null;
  state: string;
  dismissed?: boolean;
  commit_id: string | null;
  submitted_at: string;
}

const REVIEW_STATES = new Map<string, Review['state']>([
  ['APPROVED', 'approved'],
  ['CHANGES_REQUESTED', 'changes-requested'],
  ['REQUEST_CHANGES', 'changes-requested'],
  ['DISMISSED', 'dismissed'],
]);

/** A forge moves the branch first and marks the pull request a moment later. */
const SETTLING_TIME = 1000;

export async function inspectMerge(
  { dialect, posts, repository }: { dialect: Dialect; posts: Posts; repository: Repository },
  { plan, commit, base }: { plan: PlanRef; commit: string; base: string },
  wanted: { reviews: boolean; comments: boolean },
): Promise<Merge | undefined> {
  let found = await dialect.findPull(planBranch(plan), base);
  if (found?.state === 'open') found = await sleep(SETTLING_TIME).then(() => dialect.findPull(planBranch(plan), base));
  if (!found) return undefined;
  const [pull, parents] = await Promise.all([dialect.complete(found), repository.parents(commit)]);
  const [before] = parents;
  const changesAt = async (head: string | null): Promise<FileChange[]> =>
    before && head ? repository.branchChanges(before, head) : [];
  const merger = pull.merged_at ? pull.merged_by : undefined;

  const [landing, mergerHasAccess, files, edited, events, comments] = await Promise.all([
    pull.merged_at && pull.base.ref === base ? dialect.landing(pull, { commit, parents }) : ('other' as const),
    merger && !accountOf(merger).bot ? dialect.mayWrite(merger) : false,
    changesAt(pull.head.sha),
    dialect.wasEdited(pull),
    dialect.events(pull),
    wanted.comments ? posts.comments(pull.number) : [],
  ]);
  return {
    pull: pullOf(dialect, plan, pull),
    landing,
    mergedBy: merger ? accountOf(merger) : undefined,
    mergedAt: pull.merged_at ? new Date(pull.merged_at).toISOString() : undefined,
    mergerHasAccess,
    files,
    descriptionEdited: edited || events.retitled,
    reopened: events.reopened,
    reviews: wanted.reviews ? await reviewsOf(dialect, pull, changesAt) : [],
    comments,
  };
}

async function reviewsOf(
  { api }: Dialect,
  { number }: ApiPull,
  changesAt: (head: string | null) => Promise<FileChange[]>,
): Promise<Review[]> {
  const changes = new Map<string | null, FileChange[]>();
  const reviews: Review[] = [];
  for (const review of await api.list<ApiReview>('GET ~/pulls/{number}/reviews', { number })) {
    const state = REVIEW_STATES.get(review.state);
    if (!state) continue;
    const files = changes.get(review.commit_id) ?? (await changesAt(review.commit_id));
    changes.set(review.commit_id, files);
    const submittedAt = new Date(review.submitted_at).toISOString();
    reviews.push({ author: accountOf(review.user), state: review.dismissed ? 'dismissed' : state, files, submittedAt });
  }
  // The forge orders them by when they were begun.
  return reviews.sort((a, b) => a.submittedAt.localeCompare(b.submittedAt));
}
