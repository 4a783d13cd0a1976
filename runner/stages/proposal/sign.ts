import { randomBytes } from 'node:crypto';
import { canonical, sha256 } from '../../model/canonical.ts';
import type { Announced } from '../../model/entry.ts';
import { type PlanRef, planBranch, planFolder, planId, shortId } from '../../model/layout.ts';
import { countOperations, type Draft, type Plan, type PlanRequest } from '../../model/plan.ts';
import { hasSensitive, sealOperations } from '../../model/sensitive.ts';
import { sign } from '../../model/signature.ts';
import type { Spec } from '../../model/spec.ts';
import { proposalNotice } from '../../render/notices.ts';
import { renderReview } from '../../render/review.ts';
import { announced } from '../audit/announce.ts';
import type { Cargo, Recorder } from '../audit/recorder.ts';
import { termsOf } from '../gate/binding.ts';
import type { Run } from '../run.ts';

export type Unsigned = Omit<Plan, 'nonce' | 'ledger'>;

/** A signed plan with what puts it on the ledger and, if it needs approval, on its branch. */
export interface Prepared extends Required<Cargo> {
  ref: PlanRef;
  hash: string;
  plan: Plan;
  head: string | undefined;
  event: Announced;
}

export async function completeDraft(
  run: Run,
  spec: Spec,
  draft: Draft,
  request: PlanRequest,
  at: Date,
  planKey: string,
): Promise<Unsigned> {
  const { keys, forge } = run.settings;
  return {
    format: 1,
    repository: await run.remote.repository.name(),
    ...draft,
    ...termsOf(spec, forge.type, at),
    request,
    createdAt: at.toISOString(),
    ...(hasSensitive(draft.fields) &&
      sealOperations(draft.fields, draft.operations, planKey, [...keys.apply, ...(keys.readers ?? [])])),
  };
}

export async function prepare(run: Run, recorder: Recorder, unsigned: Unsigned): Promise<Prepared> {
  const plan: Plan = { ...unsigned, nonce: randomBytes(16).toString('hex'), ledger: await recorder.base() };
  const json = canonical(plan);
  const hash = sha256(json);
  const ref = { spec: plan.spec.name, month: plan.createdAt.slice(0, 7), id: planId(hash) };
  const folder = planFolder(ref);
  const files = {
    [`${folder}/plan.json`]: json,
    [`${folder}/plan.sig`]: sign('plan', hash, recorder.signer),
    [`${folder}/review.md`]: renderReview(plan, hash),
  };
  const { tier, request, operations, expiresAt } = plan;
  const proposal = {
    kind: 'proposal',
    plan: ref,
    tier,
    request,
    counts: countOperations(operations),
    expiresAt,
  } as const;
  if (tier !== 'confirm') return { ref, hash, plan, head: undefined, event: proposal, files, branches: {} };

  const { repository, tips } = run.remote;
  const head = await repository.commit({
    parent: tips.main,
    message: `Add plan ${shortId(ref.id)} of ${ref.spec}`,
    files,
    at: run.clock.now(),
  });
  const event = announced(run.settings, { ...proposal, head }, { ...proposalNotice(plan, ref), links: ref }, 'chat');
  return { ref, hash, plan, head, event, files, branches: { [planBranch(ref)]: head } };
}
