import { InputError } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { keysNamed } from '../stages/gate/orders.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { pendingPlan } from './shared/pending.ts';
import type { ProposalJson } from './shared/proposal-report.ts';
import { takeTurns } from './shared/turns.ts';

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
    const instruction = { id: ref.id, drop: keys };
    return takeTurns(run, [{ spec: ref.spec, isRequest: true, wish: () => undefined, instruction }], runtime.colors);
  });
}
