import { InputError } from '../model/errors.ts';
import { evidenceWish } from '../stages/proposal/wish.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { pendingPlan } from './shared/pending.ts';
import type { ProposalJson } from './shared/proposal-report.ts';
import { type Turn, takeTurns } from './shared/turns.ts';

/** As the comment `/replan`: replaces a waiting plan with one that takes in the newer changes. */
export function replan(runtime: Runtime, prefix: string): Promise<Report<ProposalJson>> {
  return connected(runtime, async (run) => {
    const { ref, plan } = await pendingPlan(run, prefix);
    if (plan.request.origin !== 'evidence') {
      throw new InputError({
        message: 'this plan answers a request, so nothing waits behind it',
        fix: 'make the request again',
      });
    }
    const wish: Turn['wish'] = (spec) => evidenceWish(run, spec);
    return takeTurns(run, [{ spec: ref.spec, wish, instruction: { id: ref.id, replan: true } }], runtime.colors);
  });
}
