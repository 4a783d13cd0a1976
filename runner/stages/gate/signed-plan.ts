import { canonical, sha256 } from '../../model/canonical.ts';
import { type PlanFile, type PlanRef, planId } from '../../model/layout.ts';
import { type Plan, planSchema } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { signerOf } from '../../model/signature.ts';
import { validatorFor } from '../../model/validator.ts';

export type PlanFiles = Partial<Record<PlanFile, Buffer>>;

/** A plan whose signature has been checked. It is deeply frozen. */
export interface SignedPlan {
  ref: PlanRef;
  hash: string;
  plan: Plan;
  review: Buffer | undefined;
}

/** Rule 1, and the only way from bytes to a plan. Nothing is parsed before its signature is checked. */
export function checkSignature(ref: PlanRef, files: PlanFiles, keys: readonly string[]): SignedPlan | Refusal {
  const { 'plan.json': bytes, 'plan.sig': envelope, 'review.md': review } = files;
  if (!bytes || !envelope) return refuse('bad-signature', 'plan.json or plan.sig is missing');
  const hash = sha256(bytes);
  if (!signerOf('plan', hash, envelope.toString(), keys)) {
    return refuse('bad-signature', 'plan.sig is not a signature over this plan.json by a listed plan key');
  }
  const plan = parseCanonical(bytes);
  if (typeof plan?.format !== 'number') return refuse('malformed-plan', 'plan.json is not a plan in canonical JSON');
  if (plan.format !== 1)
    return refuse('unknown-format', `the plan has format ${plan.format}, and this writepath knows 1`);
  const isPlan = validatorFor<Plan>(planSchema);
  if (!isPlan(plan))
    return refuse('malformed-plan', `plan.json breaks its format at ${isPlan.errors?.[0]?.instancePath || '/'}`);
  if (planId(hash) !== ref.id || plan.spec.name !== ref.spec || !plan.createdAt.startsWith(ref.month)) {
    return refuse('malformed-plan', "the plan lies in another plan's folder");
  }
  return { ref, hash, plan: freeze(plan), review };
}

/** Only canonical bytes read the same to everyone: they have no duplicate keys and no numbers that round. */
function parseCanonical(bytes: Buffer): { format?: unknown } | undefined {
  try {
    const parsed = JSON.parse(bytes.toString());
    return bytes.equals(Buffer.from(canonical(parsed))) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export function freeze<T>(value: T): T {
  // Anything that is not an object counts as frozen.
  if (!Object.isFrozen(value)) for (const inner of Object.values(Object.freeze(value))) freeze(inner);
  return value;
}
