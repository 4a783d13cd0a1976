import { specNamesAt } from '../../config/committed.ts';
import { specName } from '../../config/spec.ts';
import { InputError } from '../../model/errors.ts';
import type { PlanRef } from '../../model/layout.ts';
import { suggest } from '../../model/suggest.ts';
import { Ledger } from '../../stages/audit/ledger.ts';
import { ledgerNames, resolvePlan } from '../../stages/audit/standing.ts';
import type { Run } from '../../stages/run.ts';

/** A spec may be given by its file's path. */
export function specNamed(nameOrPath: string): string {
  return /\.ya?ml$/.test(nameOrPath) ? specName(nameOrPath) : nameOrPath;
}

/** The specs on the default branch, and those to handle: the named ones, or all with a spec or a ledger. */
export async function chooseSpecs(
  { remote }: Run,
  names: readonly string[],
): Promise<{ present: string[]; chosen: string[] }> {
  const present = await specNamesAt(remote.repository, remote.tips.main);
  const all = [...new Set([...present, ...ledgerNames(remote)])].sort();
  const unknown = names.find((name) => !all.includes(name));
  if (unknown !== undefined)
    throw new InputError({ message: `the default branch has no spec \`${unknown}\``, fix: suggest(unknown, all) });
  return { present, chosen: names.length > 0 ? [...new Set(names)] : all };
}

export async function choosePlan({ remote, settings }: Run, prefix: string): Promise<{ ref: PlanRef; ledger: Ledger }> {
  const ref = await resolvePlan(remote, prefix);
  return { ref, ledger: await Ledger.open(remote, ref.spec, settings.keys) };
}
