import { InputError } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { planStanding } from '../stages/audit/standing.ts';
import { undoWish } from '../stages/proposal/undo.ts';
import type { Report, Runtime } from './command.ts';
import { type Asked, askedBy } from './shared/asked.ts';
import { choosePlan } from './shared/choose.ts';
import { connected } from './shared/connect.ts';
import type { ProposalJson } from './shared/proposal-report.ts';
import { type Turn, takeTurns } from './shared/turns.ts';

export function undo(runtime: Runtime, prefix: string, options: Asked): Promise<Report<ProposalJson>> {
  return connected(runtime, async (run) => {
    const { ref, ledger } = await choosePlan(run, prefix);
    const { plan, state, outcomes } = await planStanding(run, ledger, ref);
    if (!outcomes) {
      throw new InputError({
        message: `plan ${shortId(ref.id)} is ${state}, so it has no writes to undo`,
        fix: `to stop a plan, ${run.settings.forge.type === 'git' ? 'run `writepath reject`' : 'close its pull request'} or revert its merge`,
      });
    }
    const turn: Turn = {
      spec: ref.spec,
      isRequest: true,
      wish: (spec) => undoWish(run, spec, { ref, plan }, outcomes, askedBy(options)),
    };
    return takeTurns(run, [turn], runtime.colors);
  });
}
