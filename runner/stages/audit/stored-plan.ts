import { OutageError } from '../../model/errors.ts';
import { PLAN_FILES, type PlanRef, planFolder, shortId } from '../../model/layout.ts';
import type { Repository } from '../../model/repository.ts';
import { checkSignature, type PlanFiles, type SignedPlan } from '../gate/signed-plan.ts';
import { keysEver } from './entries.ts';
import type { Ledger } from './ledger.ts';

export async function readPlanFiles(
  repository: Repository,
  commit: string | undefined,
  ref: PlanRef,
): Promise<PlanFiles> {
  if (commit === undefined) return {};
  const read = PLAN_FILES.map(async (name) => [name, await repository.read(`${commit}:${planFolder(ref)}/${name}`)]);
  return Object.fromEntries(await Promise.all(read));
}

/** A plan for looking back: retired keys will do, and so will any copy, since a plan's id is its hash. */
export async function requirePlan(ledger: Ledger, ref: PlanRef): Promise<SignedPlan> {
  const keys = keysEver(ledger.keyring, 'plan');
  for await (const commit of commitsThatMayHold(ledger, ref)) {
    const signed = checkSignature(ref, await readPlanFiles(ledger.remote.repository, commit, ref), keys);
    if ('plan' in signed) return signed;
  }
  throw new OutageError(
    'forge',
    `no copy of plan ${shortId(ref.id)} is signed by a listed key`,
    'list its key under `keys.retired`',
  );
}

/** The tips come first, so that the histories are walked only for a plan that was removed or changed. */
async function* commitsThatMayHold({ remote, tip }: Ledger, ref: PlanRef): AsyncGenerator<string> {
  const tips = [tip, remote.tips.main].filter((commit) => commit !== undefined);
  yield* tips;
  for (const commit of tips)
    for (const { id } of await remote.repository.history(undefined, commit, { folder: planFolder(ref) })) yield id;
}
