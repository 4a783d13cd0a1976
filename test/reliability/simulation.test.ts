import { expect, onTestFinished, test } from 'vitest';
import { Dice } from './support/dice.ts';
import { crashesIn, figuresOf } from './support/figures.ts';
import { isWrite } from './support/network.ts';
import { judge } from './support/oracle.ts';
import { CUSTOMERS, People } from './support/people.ts';
import { createScene } from './support/scene.ts';
import { witness } from './support/witness.ts';

const HOUR = 3_600_000;
/** Late on the last day of a month, so that even a short run crosses into a new day and a new folder. */
const START = Date.parse('2030-01-31T20:00:00Z');
const SEED = process.env.SEED ?? '1';
const HOURS = Number(process.env.SIMULATION_HOURS ?? 8);
const IS_LONG = HOURS > 48;
/** The chance of each event in an hour. A short run is crowded, so that it still meets each of them. */
const CHANCES = IS_LONG
  ? { evidence: 0.25, review: 0.2, edit: 0.05, outage: 0.02, kill: 0.2 }
  : { evidence: 0.9, review: 0.6, edit: 0.3, outage: 0.15, kill: 0.2 };

/** Nobody reviews for eight days, which is longer than a plan lasts. */
const isHoliday = (hour) => hour >= 18 * 24 && hour < 26 * 24;

/** From one of its steps on, nothing that the run sends arrives. From outside, that is a killed process. */
function killer(isFatal, kind) {
  const kill = (step) => {
    if (kill.hasStruck) return { kind: 'reset' };
    kill.hasStruck = isFatal(step);
    return kill.hasStruck ? { kind } : undefined;
  };
  return kill;
}

/** Picks one of the steps from the run's first entry on the ledger. Before that, a kill leaves nothing behind. */
function someStep(dice) {
  let left = dice.pick('step', [0, 1, 2, 3, 4, 5]);
  let hasPushed = false;
  return ({ name }) => {
    hasPushed ||= name === 'push ledger';
    return hasPushed && left-- === 0;
  };
}

test(`${HOURS} hours of cron keep every promise (seed ${SEED})`, { timeout: 120_000 + HOURS * 20_000 }, async () => {
  const scene = await createScene({ live: CUSTOMERS });
  onTestFinished(scene.close);
  const dice = new Dice(SEED);
  const people = new People(scene, dice);
  const happens = (event) => dice.chance(event, CHANCES[event]);
  const seen = { outages: 0, kills: 0 };
  let outage = { party: '', until: 0 };

  const cron = async (command, hour) => {
    scene.world.clock.ahead = START + hour * HOUR - Date.now();
    // The very first write is always fatal, so that even a short run has a claim to recover.
    const isFatal = seen.kills === 0 ? isWrite : happens('kill') ? someStep(dice) : () => false;
    const kill = killer(isFatal, dice.pick('moment', ['reset', 'reset-after']));
    scene.network.fault = (step) =>
      kill(step) ?? (step.party === outage.party && hour < outage.until ? { kind: 'error' } : undefined);
    await scene.run(command);
    if (!kill.hasStruck) return;
    seen.kills++;
    scene.reclone();
  };
  for (let hour = 0; hour < HOURS; hour++) {
    if (hour >= outage.until && happens('outage')) {
      const party = dice.pick('party', ['target', 'forge', 'git', 'webhook']);
      outage = { party, until: hour + dice.pick('length', IS_LONG ? [1, 2, 4, 9] : [1]) };
      seen.outages++;
    }
    if (happens('evidence')) for (let left = dice.pick('size', [1, 1, 2, 4]); left > 0; left--) people.changeEvidence();
    await cron('propose', hour);
    if (happens('review') && !isHoliday(hour)) people.review();
    if (happens('edit')) people.editTarget();
    await cron('apply', hour + 0.5);
  }
  const unwritten = await people.finish();

  const facts = witness(scene);
  const figures = { ...seen, ...figuresOf([facts]) };
  if (IS_LONG) console.log(JSON.stringify(figures));
  expect([...judge(facts), ...crashesIn(facts), ...unwritten, ...(await scene.world.log()).tampering]).toEqual([]);
  expect(Object.keys(figures.tiers)).toEqual(['autonomous', 'confirm', 'notify']);
  for (const name of ['outages', 'kills', 'recovered', 'messages']) expect(figures[name], name).toBeGreaterThan(0);
});
