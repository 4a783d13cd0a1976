import type { Environment } from '../../model/environment.ts';
import type { PlanRequest } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import type { Run } from '../run.ts';
import type { Drafted } from './tiers.ts';

/** Git keeps everything for ever, so these checks come before anything is pushed. */

/** Why no plan should go to this repository at all. */
export async function whyUnfit({ forge, settings }: Run): Promise<Refusal | undefined> {
  const { isPublic, untrustworthy } = await forge.hosting();
  if (untrustworthy) return refuse('untrusted-forge', untrustworthy, { final: false });
  return isPublic && !settings.public
    ? refuse('public-repository', 'anyone could read the values of a plan in this public repository')
    : undefined;
}

/** Refuses drafts that hold a credential, such as one that a source or the target gave back. */
export function unlessLeaking(environment: Environment, request: PlanRequest, drafted: Drafted): Drafted {
  const text = JSON.stringify([request, drafted.drafts.map(({ operations }) => operations), drafted.leftOut]);
  if (!environment.reveals(text)) return drafted;
  const refusal = refuse('secret-in-plan', "a value in the plan holds one of this job's credentials");
  return { drafts: [], leftOut: [], refusal };
}
