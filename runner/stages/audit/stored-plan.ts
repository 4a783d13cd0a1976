import { sha256 } from '../../model/canonical.ts';
import { OutageError } from '../../model/errors.ts';
import { PLAN_FILES, type PlanRef, planFolder, planId, shortId } from '../../model/layout.ts';
import type { Repository } from '../../model/repository.ts';
import { checkSignature, type PlanFiles, type SignedPlan } from '../gate/signed-plan.ts';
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
async function findPlan({ remote, tip, keyring }: Ledger, ref: PlanRef): Promise<SignedPlan | undefined> {
  const { repository, tips } = remote;
  const keys = [
    ...keyring.plan,
    ...(keyring.retired ?? []).filter(({ role }) => role === 'plan').map(({ key }) => key),
  ];
  const at = async (commit: string | undefined): Promise<SignedPlan | undefined> => {
    const files = await readPlanFiles(repository, commit, ref);
    const signed =
      files['plan.json'] && planId(sha256(files['plan.json'])) === ref.id
        ? checkSignature(ref, files, keys)
        : undefined;
    return signed && 'plan' in signed ? signed : undefined;
  };
  let found = (await at(tip)) ?? (await at(tips.main));
  for (const branch of [tip, tips.main]) {
    if (found || branch === undefined) continue;
    for (const { id } of await repository.history(undefined, branch, { folder: planFolder(ref) }))
      found ??= await at(id);
  }
  return found;
}

export async function requirePlan(ledger: Ledger, ref: PlanRef): Promise<SignedPlan> {
  const signed = await findPlan(ledger, ref);
  if (signed) return signed;
  throw new OutageError(
    'forge',
    `no copy of plan ${shortId(ref.id)} is signed by a listed key`,
    'list its key under `keys.retired`',
  );
}
