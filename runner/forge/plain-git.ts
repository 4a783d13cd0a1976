import type { Comment, Forge, Merge, PullRequest, Review } from '../model/forge.ts';
import { type PlanRef, planBranch, planFolder } from '../model/layout.ts';
import type { Repository, Tips } from '../model/repository.ts';
import type { Approver } from '../model/settings.ts';
import { deletePlanBranch } from './branches.ts';
import type { Git } from './repository/git.ts';
import { readSignatures, type SignedCommit } from './signatures.ts';

/** A forge with no server: the plan's branch is the pull request, and an SSH-signed merge approves it. */
export function plainGit(repository: Repository, tips: () => Tips, git: Git, approvers: readonly Approver[]): Forge {
  function pullOf(plan: PlanRef, state: PullRequest['state']): PullRequest {
    return { plan, state, branch: planBranch(plan), base: tips().defaultBranch };
  }

  async function findPull(plan: PlanRef): Promise<PullRequest> {
    if (await repository.objectId(tips().main, planFolder(plan))) return pullOf(plan, 'merged');
    return pullOf(plan, tips().branches.has(planBranch(plan)) ? 'open' : 'closed');
  }

  async function reviewsOf(base: string, head: string): Promise<Review[]> {
    const commits = await repository.history(base, head);
    const empty = commits.filter(({ parents, changes }) => parents.length === 1 && changes.length === 0);
    if (empty.length === 0) return [];
    const ids = empty.map(({ id }) => id);
    const reviews: Review[] = [];
    for (const { id, signer, at } of await readSignatures(git, ids, approvers)) {
      if (!signer.sshKey) continue;
      const files = await repository.branchChanges(base, id);
      reviews.push({ author: signer, state: 'approved', files, submittedAt: at });
    }
    return reviews;
  }

  async function inspectMerge(plan: PlanRef, commit: string, wanted: { reviews: boolean }): Promise<Merge> {
    const parents = await repository.parents(commit);
    const [base, head] = parents;
    const [[signed], files, reviews] = await Promise.all([
      readSignatures(git, [commit], approvers),
      base ? repository.branchChanges(base, head ?? commit) : [],
      base && head && wanted.reviews ? reviewsOf(base, head) : [],
    ]);
    const addsPlan = files.some(({ path, status }) => status === 'added' && path.startsWith(`${planFolder(plan)}/`));
    return {
      pull: pullOf(plan, 'merged'),
      landing: parents.length === 2 && addsPlan && signed && !mergesAnotherBranch(signed, plan) ? 'own' : 'other',
      mergedBy: signed?.signer,
      mergedAt: signed?.at,
      // Being listed is the only access that plain git knows of.
      mergerHasAccess: true,
      files,
      descriptionEdited: false,
      reopened: false,
      reviews,
      comments: signed ? confirmations(signed) : [],
    };
  }

  return {
    hosting: async () => ({ isPublic: false }),
    fileUrl: () => undefined,
    ensurePull: async (plan) => pullOf(plan, 'open'),
    findPull,
    closePull: ({ plan }) => deletePlanBranch(repository, plan),
    inspectMerge,
    comments: async () => [],
    ensureComment: async () => {},
    readIssue: async () => undefined,
    ensureIssue: async () => {},
  };
}

/**
 * An approver who signs every commit also signs the merge that `git pull` makes, and with it any plan that someone
 * slipped onto the pulled branch. Only git's own subject line tells the two apart.
 */
function mergesAnotherBranch({ message }: SignedCommit, plan: PlanRef): boolean {
  const merged = /^Merge (?:remote-tracking )?branch '([^'\n]+)'/.exec(message)?.[1];
  return merged !== undefined && !merged.endsWith(planBranch(plan));
}

function confirmations({ signer, message }: SignedCommit): Comment[] {
  const trailers = [...message.matchAll(/^Confirm-Deletes: *(\d+) *$/gim)];
  return trailers.map(([, count]) => ({ author: signer, body: `/confirm-deletes ${count}`, edited: false }));
}
