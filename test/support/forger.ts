import { connected } from '../../runner/commands/shared/connect.ts';
import { Environment } from '../../runner/model/environment.ts';
import { Account } from '../../runner/stages/audit/attend.ts';
import { Ledger } from '../../runner/stages/audit/ledger.ts';
import { Recorder } from '../../runner/stages/audit/recorder.ts';
import { Batch } from '../../runner/stages/proposal/batch.ts';
import { Clone } from './clone.ts';
import { KEYS } from './world.ts';

/** Acts as a planner that holds its key and ignores the rules. `keys` and `role` say how it signs. */
export function asPlanner(world, act, { keys = KEYS.plan, role = 'plan' } = {}) {
  const runtime = {
    cwd: world.root,
    environment: new Environment(world.env),
    clock: world.clock,
    signal: new AbortController().signal,
    progress() {},
  };
  return connected(runtime, async (run) => {
    const recorder = new Recorder(
      await Ledger.open(run.remote, 'contacts', run.settings.keys),
      { ...keys, role },
      world.clock,
    );
    return act(recorder, new Batch(run, recorder, new Account('contacts')));
  });
}

/** Signs and proposes a changed copy of a plan. Gives what `world.approve` takes. */
export function forgePlan(world, plan, change = () => {}) {
  return asPlanner(world, async (_, batch) => {
    const copy = structuredClone(plan);
    change(copy);
    await batch.propose(copy);
    const [{ ref, pull }] = await batch.commit();
    return { id: ref.id, ref, folder: `plans/${ref.spec}/${ref.month}/${ref.id}`, branch: pull?.branch, counts: {} };
  });
}

/** A real plan of the world's evidence, taken off the ledger's list so that only its forged copies count. */
export async function template(world) {
  const { plan: offered } = await world.propose();
  const { plan, ref } = await world.show(offered.id);
  await asPlanner(world, (recorder) =>
    recorder.decide([{ kind: 'end', plan: ref, as: 'superseded', reason: 'a template' }]),
  );
  return plan;
}

/** A clone in which someone with push access changes branches with plain git. */
export function tamperer(world, branch = 'writepath/ledger/contacts') {
  const clone = new Clone(`${world.folder}/tamperer-${Math.random().toString(16).slice(2)}`, world.host.ownerRemote);
  clone.visit(branch);
  return clone;
}
