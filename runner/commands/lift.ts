import { EXIT, InputError } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { plural } from '../render/words.ts';
import { Recorder } from '../stages/audit/recorder.ts';
import type { Report, Runtime } from './command.ts';
import { choosePlan } from './shared/choose.ts';
import { connected } from './shared/connect.ts';
import { signerFor } from './shared/keys.ts';

/** Lets the planner propose again what was turned down in a plan. */
export function lift(runtime: Runtime, prefix: string): Promise<Report> {
  return connected(runtime, async (run) => {
    const signer = signerFor(run, 'plan');
    const { ref, ledger } = await choosePlan(run, prefix);
    const lifted = [...(await ledger.memory()).rejected.values()].filter((id) => id === ref.id).length;
    if (lifted === 0) {
      throw new InputError({
        message: `the ledger holds no rejection from plan ${shortId(ref.id)}`,
        fix: 'if it was closed just now, run `writepath propose` first',
      });
    }
    await new Recorder(ledger, signer, run.clock).state([{ kind: 'lift', plan: ref }]);
    return {
      exit: EXIT.done,
      json: { plan: ref, lifted },
      text: () => `The next \`writepath propose\` may ask again for ${plural(lifted, 'operation')}.`,
    };
  });
}
