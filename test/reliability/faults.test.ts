import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { Dice } from './support/dice.ts';
import { crashesIn, figuresOf } from './support/figures.ts';
import { judge } from './support/oracle.ts';
import { CUSTOMERS, People } from './support/people.ts';
import { createScene } from './support/scene.ts';
import { witness } from './support/witness.ts';

const SEED = process.env.SEED ?? '1';
/** Only a command that met a fault counts as a run. */
const RUNS = Number(process.env.FAULT_RUNS ?? 6);
const RUNS_PER_SCENE = 50;
const IS_LONG = RUNS >= RUNS_PER_SCENE;

const ANYWHERE = ['reset', 'reset-after', 'throttle', 'error', 'error-after', 'cut-off', 'wrong-body'];
const TIMEOUTS = ['timeout', 'timeout-after'];
const BODIES = ['<html><h1>Sign in</h1></html>', '{"message":"try again later"}', '{}', 'null', '[{"id":', ''];

/** Strikes writes and pushes far more often than reads, or few runs would get as far as a write. */
function injector(dice) {
  const mood = dice.pick('mood', [0.5, 1, 1, 2]);
  let last: { label: string; fault: object } | undefined;
  return ({ party, name }) => {
    const label = `${party} ${name.replace(/\/[0-9a-f]+\b/g, '')}`;
    // Trouble tends to last, and one fault alone is often hidden by a retry.
    if (last?.label === label && dice.chance('again', 0.5)) return last.fault;
    last = undefined;
    const isWrite = party === 'target' ? !name.startsWith('GET') : name.startsWith('push');
    if (!dice.chance(label, mood * (isWrite ? 0.3 : { target: 0.2, forge: 0.06, git: 0.03, webhook: 0.15 }[party])))
      return undefined;
    const kinds = [
      ...ANYWHERE,
      ...(isWrite ? ['lag'] : []),
      ...(isWrite && party === 'target' ? ['forget'] : []),
      // A timeout takes real time: a minute for git, half of one for the forge.
      ...(party === 'target' || (IS_LONG && dice.chance('wait', 0.05)) ? TIMEOUTS : []),
    ];
    const fault = { kind: dice.pick(`${label} kind`, kinds), body: dice.pick('body', BODIES) };
    if (!TIMEOUTS.includes(fault.kind)) last = { label, fault };
    return fault;
  };
}

async function underFaults(seed, runs) {
  const scene = await createScene({ live: CUSTOMERS, target: { timeout: '2s' } });
  try {
    const dice = new Dice(seed);
    const people = new People(scene, dice);
    const faults = () => scene.network.steps.filter(({ fault }) => fault);
    const struck = () => new Set(faults().map(({ run }) => run)).size;
    for (let turn = 0; struck() < runs; turn++) {
      const command = turn % 2 === 0 ? 'propose' : 'apply';
      if (command === 'propose') for (let left = 3; left > 0; left--) people.changeEvidence();
      else people.review();
      if (dice.chance('edit', 0.1)) people.editTarget();
      // A minute is too soon to take over a claim.
      scene.world.clock.advance(dice.pick('pause', ['1m', '1h', '9h']));
      scene.forge.lagging = dice.chance('forge lags', 0.1);
      scene.network.fault = injector(dice);
      await scene.run(command);
    }
    scene.forge.lagging = false;
    const unwritten = await people.finish();
    const facts = witness(scene);
    const broken = [...judge(facts), ...crashesIn(facts), ...unwritten, ...(await scene.world.log()).tampering];
    return { facts, faults: faults(), broken: broken.map((what) => ({ seed, what })) };
  } finally {
    await scene.close();
  }
}

test(`${RUNS} runs under faults keep every promise (seed ${SEED})`, { timeout: 120_000 + RUNS * 20_000 }, async () => {
  const limit = pLimit(4);
  const sizes = [];
  for (let left = RUNS; left > 0; left -= RUNS_PER_SCENE) sizes.push(Math.min(left, RUNS_PER_SCENE));
  const scenes = await limit.map(sizes, (runs, index) => underFaults(`${SEED}/${index}`, runs));

  const faults = {};
  for (const { party, fault } of scenes.flatMap((scene) => scene.faults)) {
    faults[party] = { ...faults[party], [fault]: (faults[party]?.[fault] ?? 0) + 1 };
  }
  const figures = figuresOf(scenes.map(({ facts }) => facts));
  if (IS_LONG) console.log(JSON.stringify({ faults, ...figures }));
  expect(scenes.flatMap(({ broken }) => broken)).toEqual([]);
  expect(Object.keys(faults)).toEqual(expect.arrayContaining(['target', 'forge', 'git']));
  expect(figures.outcomes.verified).toBeGreaterThan(0);
});
