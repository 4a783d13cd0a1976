import assert from 'node:assert/strict';
import { createWorld } from '../support/world.ts';
import { type Sample, timed } from './measure.ts';

/** A target that holds N records, and the evidence that changes a tenth of them. */
export interface Workload {
  size: number;
  /** The spec's `records` and `target`. The rows are `rows`. */
  spec: object;
  env: Record<string, string>;
  wanted: object[];
  /** Puts every record back as it was. */
  reset(): Promise<void>;
  /** Asks the target itself how many records are no longer as they were, and throws unless each is as wanted. */
  changed(): Promise<number>;
  stop(): Promise<void>;
}

export const numbers = (size: number) => Array.from({ length: size }, (_, index) => index);
export const textBefore = (index: number) => `Sample record ${index}`;
export const textWanted = (index: number) => (index % 10 === 0 ? `Changed record ${index}` : textBefore(index));

/** For `changed`: takes the target's texts in the order of their records. */
export function changedAmong(texts: string[], size: number): number {
  assert.equal(texts.length, size);
  const changed = numbers(size).filter((index) => texts[index] !== textBefore(index));
  for (const index of changed) assert.equal(texts[index], textWanted(index));
  return changed.length;
}

/** Times one program from a fresh start, and checks on the target that it did its job and no more. */
export async function checked(workload: Workload, job: 'plan' | 'apply', run: () => Promise<Sample>): Promise<Sample> {
  await workload.reset();
  const sample = await run();
  assert.equal(await workload.changed(), job === 'plan' ? 0 : workload.size / 10);
  return sample;
}

export function writepath(world, ...args: string[]): Promise<Sample> {
  return timed([process.execPath, process.env.WRITEPATH_TEST_BIN, ...args], world.root, world.env);
}

export function filesFor({ spec, wanted }: Pick<Workload, 'spec' | 'wanted'>, name = 'bench') {
  const evidence = { rows: { type: 'json', path: 'rows.json' } };
  return {
    [`specs/${name}.yaml`]: { version: 1, description: 'Sample.', evidence, allow: { update: {} }, ...spec },
    'rows.json': JSON.stringify(wanted),
  };
}

export async function inWorld<T>(options: object, use: (world) => Promise<T>): Promise<T> {
  const world = await createWorld({ ...options, keep: true });
  try {
    return await use(world);
  } finally {
    await world.close();
  }
}

export function ourPlan(workload: Workload): Promise<Sample> {
  return inWorld({ files: filesFor(workload), env: workload.env }, async (world) => {
    const sample = await checked(workload, 'plan', () => writepath(world, 'plan'));
    assert.match(sample.output.replaceAll(',', ''), new RegExp(`\\b${workload.size / 10} (update|append)`));
    return sample;
  });
}

/** Only the apply is timed. It starts by fetching the approver's signed merge. */
export function ourApply(workload: Workload): Promise<Sample> {
  return inWorld({ files: filesFor(workload), env: workload.env }, (world) =>
    checked(workload, 'apply', async () => {
      await world.approve(JSON.parse((await writepath(world, 'propose', '--json')).output).specs[0].plans[0]);
      return writepath(world, 'apply');
    }),
  );
}
