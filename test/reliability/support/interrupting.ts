import { once } from 'node:events';
import { expect } from 'vitest';
import { Dice } from './dice.ts';
import { judge } from './oracle.ts';
import { People } from './people.ts';
import { contact, createScene, type Scene } from './scene.ts';
import { witness } from './witness.ts';

const [ADA, BEN, CY] = ['ada', 'ben', 'cy'].map((name) => contact(name));

export const JOBS = {
  'three creates': { live: [], wanted: [ADA, BEN, CY] },
  'a delete, a create and an update': { live: [ADA, BEN], wanted: [{ ...ADA, name: 'Ada', seats: 2 }, CY] },
  'two unattended updates': { live: [ADA, BEN], wanted: [ADA, BEN].map((row) => ({ ...row, seats: 2 })) },
};

/** A scene whose one plan waits for `apply`, which will send one request at a time. The caller closes it. */
export async function readyToApply(job = JOBS['three creates']) {
  const scene = await createScene({ ...job, target: { concurrency: 1 } });
  await scene.run('propose');
  new People(scene, new Dice('')).review(['merge']);
  return scene;
}

/** True of the step that is the `count`th to match, and of no other. */
export function nth(count, matches) {
  let seen = 0;
  return (step) => matches(step) && ++seen === count;
}

/** Runs the built `apply`, and kills it before or after the effect of one step. False if it never got there. */
export async function killAt(scene: Scene, isFatal, moment: 'before' | 'after') {
  let isDead = false;
  await scene.exec('apply', (step, child) => {
    // Its git processes outlive it.
    if (isDead) return { kind: 'reset' };
    if (!isFatal(step)) return undefined;
    isDead = true;
    const first = () => child.kill('SIGKILL') && once(child, 'exit');
    return { kind: moment === 'before' ? 'reset' : 'reset-after', first };
  });
  return isDead;
}

/** Each operation's last status on the ledger, in the plan's order. */
export function statusesIn({ entries }) {
  return [
    ...new Map(entries.flatMap(({ outcomes = [] }) => outcomes.map(({ key, status }) => [key, status]))).values(),
  ];
}

/**
 * Applies from a fresh clone, at once and again when any claim has run out. The ledger must then call verified what
 * landed and nothing else, and one more approval must finish the job with one write for each operation. Gives the
 * statuses from before that approval.
 */
export async function expectRecovery(scene: Scene) {
  scene.reclone();
  await scene.run('apply');
  scene.world.clock.advance('1h');
  await scene.run('apply');

  const facts = witness(scene);
  const [{ operations }] = facts.plans.values();
  const statuses = statusesIn(facts);
  const landed = ({ writes }) =>
    operations.map(({ key }) => writes.filter((one) => one.key === key && one.landed).length);
  expect(statuses.map((status) => Number(status === 'verified'))).toEqual(landed(facts));

  const unwritten = statuses.every((status) => status === 'verified')
    ? []
    : await new People(scene, new Dice('')).finish();
  const atLast = witness(scene);
  expect([...judge(atLast), ...unwritten]).toEqual([]);
  expect(landed(atLast)).toEqual(operations.map(() => 1));
  return statuses;
}
