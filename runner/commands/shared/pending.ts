import { InputError } from '../../model/errors.ts';
import { shortId } from '../../model/layout.ts';
import type { PlanStanding } from '../../model/standing.ts';
import { planStanding } from '../../stages/audit/standing.ts';
import type { Run } from '../../stages/run.ts';
import { choosePlan } from './choose.ts';

/** A plan that still waits for a person's answer. */
export async function pendingPlan(run: Run, prefix: string): Promise<PlanStanding> {
  const { ref, ledger } = await choosePlan(run, prefix);
  const standing = await planStanding(run, ledger, ref);
  if (standing.state === 'pending') return standing;
  const fix =
    standing.state === 'approved'
      ? 'to stop a merged plan, revert its merge'
      : '`writepath status` lists the plans that wait';
  throw new InputError({ message: `plan ${shortId(ref.id)} is ${standing.state}, and waits for no answer`, fix });
}

export function requirePlainGit({ settings }: Run, instead: string): void {
  if (settings.forge.type === 'git') return;
  throw new InputError({ message: `on ${settings.forge.type}, people answer on the pull request`, fix: instead });
}
