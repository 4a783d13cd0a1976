import type { Environment } from '../model/environment.ts';
import { InputError, OutageError } from '../model/errors.ts';
import { addsOnlyPlan, type PlanRef, planBranch, planFolder, shortId } from '../model/layout.ts';
import type { FileChange, Repository, Tips } from '../model/repository.ts';
import { type Approver, SETTINGS_FILE } from '../model/settings.ts';
import { complaint, Git } from './repository/git.ts';
import { readSignatures } from './signatures.ts';

export interface ApprovalOptions {
  approvers: readonly Approver[];
  confirmDeletes?: number;
  /** The path of an SSH key. Default: git's `user.signingKey`. */
  signingKey?: string;
}

/** Approves a plan: pushes a signed merge of its branch onto the remote's default branch, and returns its id. */
export async function mergePlan(
  repository: Repository,
  tips: Tips,
  plan: PlanRef,
  options: ApprovalOptions,
  environment: Environment,
): Promise<string> {
  const git = new Git(repository.root, environment);
  const { head, changes } = await waitingBranch(repository, tips, plan);
  const contents = changes.map(async ({ path, blob }) => [path, await repository.read(blob)]);
  const files = Object.fromEntries(await Promise.all(contents));
  const trailer = options.confirmDeletes === undefined ? '' : `\nConfirm-Deletes: ${options.confirmDeletes}\n`;
  const message = `Approve plan ${shortId(plan.id)} of ${plan.spec}\n${trailer}`;
  const merged = await repository.commit({ parent: tips.main, message, files, at: new Date() });
  const merge = await sign(git, { treeOf: merged, parents: [tips.main, head], message }, options);
  await publish(repository, tips.defaultBranch, merge);
  await catchUp(git, tips.defaultBranch, merge);
  return merge;
}

/** Reviews a plan without approving it: pushes a signed empty commit onto its branch, and returns its id. */
export async function reviewPlan(
  repository: Repository,
  tips: Tips,
  plan: PlanRef,
  options: ApprovalOptions,
  environment: Environment,
): Promise<string> {
  const { head } = await waitingBranch(repository, tips, plan);
  const message = `Review plan ${shortId(plan.id)} of ${plan.spec}\n`;
  const review = await sign(new Git(repository.root, environment), { treeOf: head, parents: [head], message }, options);
  await publish(repository, planBranch(plan), review);
  return review;
}

/** The plan's branch, provided that it holds nothing that the approver was not shown. */
async function waitingBranch(
  repository: Repository,
  tips: Tips,
  plan: PlanRef,
): Promise<{ head: string; changes: FileChange[] }> {
  const branch = planBranch(plan);
  const head = tips.branches.get(branch);
  if (!head || (await repository.objectId(tips.main, planFolder(plan)))) {
    const message = `plan ${shortId(plan.id)} is ${head ? 'already merged' : 'not waiting for approval'}`;
    throw new InputError({ message, fix: 'run `writepath status` to see what waits' });
  }
  const changes = await repository.branchChanges(tips.main, head);
  if (!addsOnlyPlan(changes, plan)) {
    throw new InputError({
      message: `the branch ${branch} does not add exactly the plan's three files`,
      fix: 'reject the plan, and find out who changed its branch',
    });
  }
  return { head, changes };
}

async function sign(
  git: Git,
  { treeOf, parents, message }: { treeOf: string; parents: string[]; message: string },
  { approvers, signingKey = '' }: ApprovalOptions,
): Promise<string> {
  const command = ['commit-tree', `-S${signingKey}`, ...parents.flatMap((id) => ['-p', id]), `${treeOf}^{tree}`];
  const result = await git.attempt(command, { input: message, config: [['gpg.format', 'ssh']] });
  if (!result.ok) {
    throw new InputError({
      message: `git cannot sign the commit: ${complaint(result)}`,
      fix: 'set user.name, user.email and user.signingKey (the path of your SSH key) with `git config`',
    });
  }
  const [commit] = await readSignatures(git, [result.stdout.trim()], approvers);
  if (commit?.signer.sshKey) return commit.id;
  throw new InputError({
    message: `git signed with ${commit?.signer.login}, so nothing was pushed`,
    fix: `sign with a key that \`approvers\` lists in ${SETTINGS_FILE} on the default branch`,
  });
}

async function publish(repository: Repository, branch: string, commit: string): Promise<void> {
  const result = await repository.push({ [branch]: commit });
  if (result.status === 'pushed') return;
  if (result.status === 'unclear') {
    const { defaultBranch, main, branches } = await repository.fetch();
    const tip = branch === defaultBranch ? main : branches.get(branch);
    if (tip && (await repository.isAncestor(commit, tip))) return;
  }
  throw new OutageError('forge', `cannot push to ${branch}: ${result.reason}`, 'run the command again');
}

/** A courtesy. Git declines when the branch has diverged or a local change is in the way, and that is no failure. */
async function catchUp(git: Git, branch: string, commit: string): Promise<void> {
  const current = await git.attempt(['symbolic-ref', '--quiet', 'HEAD']);
  if (current.stdout.trim() !== `refs/heads/${branch}`) return;
  const cautious = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  await git.attempt(['merge', ...cautious, commit], { config: [[`branch.${branch}.mergeOptions`, '']] });
}
