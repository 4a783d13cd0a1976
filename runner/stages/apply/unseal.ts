import { canonical } from '../../model/canonical.ts';
import { ValueError } from '../../model/errors.ts';
import type { Operation } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { boxDataKey, openDataKey } from '../../model/seal.ts';
import { hasSensitive, openOperations } from '../../model/sensitive.ts';
import type { KeyPair } from '../../model/signature.ts';
import { freeze, type SignedPlan } from '../gate/signed-plan.ts';

/** The plan's operations with sensitive values in the clear. */
export function unsealed({ plan }: SignedPlan, keys: KeyPair | undefined): Operation[] | Refusal {
  if (!hasSensitive(plan.fields)) return plan.operations;
  const seal = plan.seal ?? {};
  const dataKey = keys && openDataKey(seal, keys);
  if (!dataKey)
    return refuse('malformed-plan', "the plan's sensitive values are not sealed to this apply key", {
      next: 'propose again',
    });
  try {
    const honest = Object.fromEntries(
      Object.keys(seal).map((recipient) => [recipient, boxDataKey(dataKey, recipient)]),
    );
    if (canonical(honest) !== canonical(seal))
      return refuse('malformed-plan', "the plan's readers would see other values than the apply job");
    // Sealed values have not been through the canonical form that the rest of the plan was held to.
    return freeze(JSON.parse(canonical(openOperations(plan.fields, plan.operations, dataKey))));
  } catch (error) {
    return refuse('malformed-plan', error instanceof ValueError ? error.message : 'a sealed value is not plain JSON');
  }
}
