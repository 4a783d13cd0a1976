import type { Proposal } from '../../model/entry.ts';
import type { PullRequest } from '../../model/forge.ts';
import { type PlanRef, planBranch, planFolder } from '../../model/layout.ts';
import type { LeftOut } from '../../model/plan.ts';
import type { Spec } from '../../model/spec.ts';
import { later } from '../../model/time.ts';
import type { Account } from '../audit/attend.ts';
import type { Recorder } from '../audit/recorder.ts';
import { isOnMain } from '../audit/standing.ts';
import { readPlanFiles } from '../audit/stored-plan.ts';
import { decide } from '../gate/index.ts';
import { addsExactly, describesPlan } from '../gate/integrity.ts';
import { keysNamed, type Orders, ordersIn, reasonForNo } from '../gate/orders.ts';
import { checkSignature, type SignedPlan } from '../gate/signed-plan.ts';
import { type Run, resolveTarget } from '../run.ts';
import { Batch, type Offered } from './batch.ts';
import { openPull, reviewUrl } from './sign.ts';

/** Orders that come from the command line, for a host that has no comments. */
export interface Instruction extends Partial<Orders> {
  id: string;
}

/**
 * Brings the ledger in line with what has become of the proposed plans: closed, expired, voided or given orders.
 * Gives those that still stand.
 */
export async function tend(
  run: Run,
  recorder: Recorder,
  account: Account,
  spec: Spec,
  instruction?: Instruction,
): Promise<Offered[]> {
  const batch = new Batch(run, recorder, account);
  const standing: Offered[] = [];
  for (const proposal of recorder.ledger.summary.pending) {
    const offered = await tendOne(
      batch,
      spec,
      proposal,
      instruction?.id === proposal.plan.id ? instruction : undefined,
    );
    if (offered) standing.push(offered);
  }
  return [...standing, ...(await batch.commit())];
}

async function tendOne(
  batch: Batch,
  spec: Spec,
  proposal: Proposal,
  instruction: Instruction | undefined,
): Promise<Offered | undefined> {
  const { run, recorder } = batch;
  const { remote, settings, environment, forge } = run;
  const { plan: ref, head } = proposal;
  const now = run.clock.now();
  const isQueued = proposal.tier !== 'confirm';
  const hasLanded = await isOnMain(remote, ref);
  const pull = isQueued || hasLanded ? undefined : await forge.findPull(ref);
  const signed = checkSignature(
    ref,
    await readPlanFiles(remote.repository, recorder.ledger.tip, ref),
    settings.keys.plan,
  );
  const facts = {
    spec,
    now,
    settings,
    repository: await remote.repository.name(),
    targets: [resolveTarget(spec, environment, 'read')],
  };
  const refusal = 'plan' in signed ? decide({ ...facts, signed }) : signed;

  // What is approved is the apply job's to end. One that it can no longer apply just stops holding its records.
  if (isQueued || hasLanded || pull?.state === 'merged') {
    const lastChance = later(isQueued ? now : proposal.expiresAt, spec.approval.maxAge);
    const isLost = !hasLanded && now.toISOString() > lastChance;
    if (isLost) batch.end(ref, 'expired', 'its pull request was merged, but not into the default branch', pull);
    return 'plan' in signed && !refusal && !isLost
      ? { ref, plan: signed.plan, state: 'approved', pull, isNew: false }
      : undefined;
  }

  const comments = pull?.number === undefined ? [] : await forge.comments(pull.number);
  if (pull?.state === 'closed') {
    if ('plan' in signed) batch.reject(ref, signed.plan.fields, signed.plan.operations);
    batch.end(ref, 'rejected', reasonForNo(settings, comments), pull);
  } else if (now.toISOString() > proposal.expiresAt) {
    batch.end(ref, 'expired', `nobody merged it by ${proposal.expiresAt}`, pull);
  } else if (refusal || !('plan' in signed)) {
    batch.end(ref, 'superseded', refusal?.reason ?? 'it is not signed', pull);
  } else if (pull && !describesPlan(pull, signed, reviewUrl(run, ref, head))) {
    await replace(batch, signed, new Set(), "someone edited its pull request's text", pull);
  } else if (pull && !(await isUntouched(run, ref, head))) {
    await replace(batch, signed, new Set(), 'someone changed its branch', pull);
  } else {
    const orders = { ...ordersIn(settings, comments), ...instruction };
    return await obey(batch, signed, orders, pull ?? (await openPull(run, { ...signed, head })));
  }
  return undefined;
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

async function obey(batch: Batch, signed: SignedPlan, orders: Orders, pull: PullRequest): Promise<Offered | undefined> {
  const { ref, plan } = signed;
  const { keys, unknown } = keysNamed(plan.operations, orders.drop);
  if (unknown.length > 0 && pull.number !== undefined) {
    const body = `This plan has no operation for ${unknown.length} of the keys after \`/drop\`. Write a key as the review shows it, in double quotes if it has spaces.`;
    await batch.run.forge.ensureComment(pull.number, { marker: 'unknown-keys', body });
  }
  if (keys.size > 0)
    batch.reject(
      ref,
      plan.fields,
      plan.operations.filter(({ key }) => keys.has(key)),
    );
  if (orders.replan && plan.request.origin === 'evidence')
    batch.end(ref, 'superseded', 'an approver asked for a new plan', pull);
  else if (keys.size > 0)
    await replace(batch, signed, keys, `an approver dropped ${keys.size} of its operations`, pull);
  else return { ref, plan, state: 'pending', pull, isNew: false };
  return undefined;
}

/** Ends a plan, and proposes it again without these keys. That takes no evidence, so it works for a request too. */
async function replace(
  batch: Batch,
  { ref, plan }: SignedPlan,
  dropped: ReadonlySet<string>,
  reason: string,
  pull: PullRequest,
): Promise<void> {
  const operations = plan.operations.filter(({ key }) => !dropped.has(key));
  batch.end(ref, operations.length > 0 ? 'superseded' : 'rejected', reason, pull);
  const leftOut = [...dropped].map((key): LeftOut => ({ key, cause: 'rejected', reason: 'an approver dropped it' }));
  if (operations.length > 0) await batch.propose({ ...plan, operations, leftOut: [...plan.leftOut, ...leftOut] });
}
