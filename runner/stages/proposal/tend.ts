import type { Proposal } from '../../model/entry.ts';
import type { PullRequest } from '../../model/forge.ts';
import type { PlanRef } from '../../model/layout.ts';
import type { LeftOut } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { later } from '../../model/time.ts';
import { unknownKeysComment } from '../../render/notices.ts';
import { isOnMain } from '../audit/standing.ts';
import { readPlanFiles } from '../audit/stored-plan.ts';
import { decide } from '../gate/index.ts';
import { keysNamed, type Orders, ordersIn, reasonForNo } from '../gate/orders.ts';
import { checkSignature, type SignedPlan } from '../gate/signed-plan.ts';
import { resolveTarget } from '../run.ts';
import type { Batch, Offered } from './batch.ts';
import { openPull, whyVoid } from './pull.ts';

/** Orders that come from the command line, for a host that has no comments. */
export interface Instruction extends Partial<Orders> {
  id: string;
}

/**
 * Brings the ledger in line with what has become of the proposed plans: closed, expired, voided or given orders.
 * Gives those that still stand.
 */
export async function tend(batch: Batch, spec: Spec, instruction?: Instruction): Promise<Offered[]> {
  const standing: Offered[] = [];
  for (const proposal of batch.recorder.ledger.summary.pending) {
    const own = instruction?.id === proposal.plan.id ? instruction : undefined;
    const offered = await tendOne(batch, spec, proposal, own);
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
  const { run } = batch;
  const { remote, settings, forge } = run;
  const { plan: ref, head, expiresAt } = proposal;
  const now = run.clock.now();
  const isQueued = proposal.tier !== 'confirm';
  const hasLanded = await isOnMain(remote, ref);
  const pull = isQueued || hasLanded ? undefined : await forge.findPull(ref);
  const { signed, refusal } = await askGate(batch, spec, ref, now);

  // What is approved is the apply job's to end. One that it can no longer apply just stops holding its records.
  if (isQueued || hasLanded || pull?.state === 'merged') {
    const isLost = !isQueued && !hasLanded && now.toISOString() > later(expiresAt, spec.approval.maxAge);
    if (isLost) batch.end(ref, 'expired', 'its pull request was merged, but not into the default branch', pull);
    return refusal || isLost ? undefined : { ref, plan: signed.plan, state: 'approved', pull, isNew: false };
  }

  const comments = pull?.number === undefined ? [] : await forge.comments(pull.number);
  if (pull?.state === 'closed') {
    if (signed) batch.reject(signed);
    batch.end(ref, 'rejected', reasonForNo(settings, comments), pull);
  } else if (now.toISOString() > expiresAt) {
    batch.end(ref, 'expired', `nobody merged it by ${expiresAt}`, pull);
  } else if (refusal) {
    batch.end(ref, 'superseded', refusal.reason, pull);
  } else {
    const voided = pull && (await whyVoid(run, pull, signed, head));
    if (!voided) {
      const orders = combined(ordersIn(settings, comments), instruction);
      return obey(batch, signed, orders, pull ?? (await openPull(run, { ...signed, head })));
    }
    await replace(batch, signed, new Set(), voided, pull);
  }
  return undefined;
}

/** The plan as the ledger holds it, and what the gate has against it before any merge. */
async function askGate(
  { run: { remote, settings, environment }, recorder }: Batch,
  spec: Spec,
  ref: PlanRef,
  now: Date,
): Promise<{ signed: SignedPlan; refusal: undefined } | { signed?: SignedPlan; refusal: Refusal }> {
  const files = await readPlanFiles(remote.repository, recorder.ledger.tip, ref);
  const signed = checkSignature(ref, files, settings.keys.plan);
  if (!('plan' in signed)) return { refusal: signed };
  const targets = [resolveTarget(spec, environment, 'read')];
  const refusal = decide({ spec, now, settings, signed, targets, repository: await remote.repository.name() });
  return refusal ? { signed, refusal } : { signed, refusal: undefined };
}

/** The comments go with the old pull request, so an order among them that is passed over now is lost. */
function combined(commented: Orders, { drop = [], replan = false }: Partial<Orders> = {}): Orders {
  return { drop: [...commented.drop, ...drop], replan: commented.replan || replan };
}

async function obey(batch: Batch, signed: SignedPlan, orders: Orders, pull: PullRequest): Promise<Offered | undefined> {
  const { ref, plan } = signed;
  const { keys, unknown } = keysNamed(plan.operations, orders.drop);
  if (unknown.length > 0 && pull.number !== undefined) {
    const body = unknownKeysComment(unknown.length);
    await batch.run.forge.ensureComment(pull.number, { marker: 'unknown-keys', body });
  }
  batch.reject(signed, keys);
  if (orders.replan && plan.request.origin === 'evidence') {
    batch.end(ref, 'superseded', 'an approver asked for a new plan', pull);
  } else if (keys.size > 0) {
    await replace(batch, signed, keys, `an approver dropped ${keys.size} of its operations`, pull);
  } else {
    return { ref, plan, state: 'pending', pull, isNew: false };
  }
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
