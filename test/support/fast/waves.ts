import { Lookout, takeSnapshot } from '../../../runner/stages/apply/lookout.ts';
import { Waves } from '../../../runner/stages/apply/waves.ts';
import { Clearance } from '../../../runner/stages/gate/clearance.ts';
import { Payload } from '../../../runner/stages/gate/payload.ts';
import { StillClock } from './clock.ts';
import { factsWith, item, update } from './facts.ts';
import { Table } from './table.ts';

export const updates = (count) => Array.from({ length: count }, (_, index) => update(`k${10 + index}`));

/**
 * Sends the operations. `arrange` may change the table, the clock and what the waves are given. The gate's read
 * takes `listTime` and finds `live`.
 */
export async function send(operations, arrange = () => {}, spec = {}, { listTime = 0, live } = {}) {
  const facts = factsWith({ operations, live, spec: { verify: { within: '0ms' }, ...spec } });
  const table = new Table(operations.flatMap(({ id }) => (id ? [item(id)] : [])));
  const [clock, controller, progress] = [new StillClock(), new AbortController(), []];
  const { signal } = controller;
  const list = await takeSnapshot(clock, () => clock.sleep(listTime).then(() => facts.live));
  const writing = {
    clearance: Clearance.grant(facts, new Payload(facts)),
    writer: table,
    lookout: new Lookout({ spec: facts.spec, planId: 'plan', reader: table, clock, signal }, operations, list),
    clock,
    signal,
    transactional: false,
    lastStart: clock.monotonic() + 60_000,
    withdrawal: async () => undefined,
    progress: (text) => progress.push(text),
  };
  const waves = new Waves(writing);
  /** Gives these answers in turn. A gap, and every write after them, is stored. */
  const answers = (...list) => {
    table.answer = (write) => list.shift() ?? table.store(write);
  };
  arrange({ table, clock, controller, writing, answers });
  await waves.run(operations);
  const fates = operations.map(({ key }) => waves.fates.get(key));
  const sizes = table.waves.map(({ length }) => length);
  return { table, progress, fates, sizes, stop: waves.stop, statuses: fates.map((fate) => fate?.status) };
}
