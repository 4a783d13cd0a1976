import { canonical } from '../../model/canonical.ts';
import type { MergedPlan } from '../../model/entry.ts';
import { ValueError } from '../../model/errors.ts';
import { planFolder } from '../../model/layout.ts';
import type { Operation } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { boxDataKey, openDataKey } from '../../model/seal.ts';
import { hasSensitive, openOperations } from '../../model/sensitive.ts';
import type { KeyPair } from '../../model/signature.ts';
import type { Spec } from '../../model/spec.ts';
import type { Ledger } from '../audit/ledger.ts';
import type { Arrival } from '../gate/facts.ts';
import { freeze, type SignedPlan } from '../gate/signed-plan.ts';
import { reviewUrl } from '../proposal/sign.ts';
import type { Run } from '../run.ts';

/** Asks git and the forge how a plan came onto the default branch. */
export async function arrivalOf(
  run: Run,
  ledger: Ledger,
  spec: Spec,
  main: string,
  merged: MergedPlan,
  { ref }: SignedPlan,
): Promise<Arrival> {
  const { repository } = run.remote;
  const folder = planFolder(ref);
  const [commits, files, hosting] = await Promise.all([
    repository.history(merged.since, main, { folder, firstParent: true }),
    repository.list(main, folder),
    run.forge.hosting(),
  ]);
  const wanted = { reviews: spec.approval.reviews > 0, comments: true };
  const merge = commits[0] && (await run.forge.inspectMerge(ref, commits[0].id, wanted));

  // The planner says which commit its description links. That counts only if the commit holds this very review.
  const head = ledger.summary.pending.find((proposal) => proposal.plan.id === ref.id)?.head;
  const linked = head && (await repository.objectId(head, `${folder}/review.md`));
  const isSame = linked !== undefined && linked === files.find(({ path }) => path === `${folder}/review.md`)?.blob;
  return { commits, files, hosting, merge, reviewUrl: isSame ? reviewUrl(run, ref, head) : undefined };
}

/** The plan's operations with sensitive values in the clear. */
export function unsealed({ plan }: SignedPlan, keys: KeyPair): Operation[] | Refusal {
  if (!hasSensitive(plan.fields)) return plan.operations;
  const seal = plan.seal ?? {};
  const dataKey = openDataKey(seal, keys);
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
