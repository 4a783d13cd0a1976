import { canonical } from '../../model/canonical.ts';
import { InputError } from '../../model/errors.ts';
import type { EvidenceStamp, PlanRequest } from '../../model/plan.ts';
import type { Ledger } from '../audit/ledger.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { Offered } from './batch.ts';

function inputsOf(stamps: readonly EvidenceStamp[]): string {
  return canonical(stamps.filter(({ type }) => type === 'input').map(({ digest }) => digest));
}

/** The plans that an earlier request with this key made. */
export async function earlierAnswer(
  ledger: Ledger,
  { key }: PlanRequest,
  stamps: readonly EvidenceStamp[],
  standing: readonly Offered[],
): Promise<Offered[] | undefined> {
  const refs = key === undefined ? undefined : (await ledger.memory()).requests.get(key);
  if (!refs) return undefined;
  const plans: Offered[] = [];
  for (const ref of refs) {
    const { plan } = await requirePlan(ledger, ref);
    if (inputsOf(plan.evidence) !== inputsOf(stamps)) {
      throw new InputError({
        message: 'this request key was used before, with other input',
        fix: 'use a new request key for a new request',
      });
    }
    plans.push(standing.find((offered) => offered.ref.id === ref.id) ?? { ref, plan, state: 'past', isNew: false });
  }
  return plans;
}
