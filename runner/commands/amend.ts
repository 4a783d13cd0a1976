import { InputError } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { keysNamed } from '../stages/gate/orders.ts';
import { survey } from '../stages/proposal/survey.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { pendingPlan } from './shared/pending.ts';
import { type ProposalJson, type Turn, takeTurns } from './shared/proposing.ts';

/** As the comment `/drop`: replaces a waiting plan with one that lacks these keys. */
export function drop(runtime: Runtime, prefix: string, keys: string[]): Promise<Report<ProposalJson>> {
  return connected(runtime, async (run) => {
    const { ref, plan } = await pendingPlan(run, prefix);
    const [unknown] = keysNamed(plan.operations, keys).unknown;
    if (unknown !== undefined) {
      throw new InputError({
        message: `the plan has no operation on ${unknown}`,
        fix: `\`writepath show ${shortId(ref.id)}\` lists the keys`,
      });
    }
    return takeTurns(
      run,
      [{ spec: ref.spec, isRequest: true, wish: () => undefined, instruction: { id: ref.id, drop: keys } }],
      runtime.colors,
    );
  });
}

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
    const wish: Turn['wish'] = (spec, planKey) => ({
      request: { origin: 'evidence' },
      survey: (memory) => survey(spec, run, memory, undefined, planKey),
    });
    return takeTurns(run, [{ spec: ref.spec, wish, instruction: { id: ref.id, replan: true } }], runtime.colors);
  });
}
