import assert from 'node:assert/strict';
import { counting } from '../support/git-trace.ts';
import { gitHubHost } from '../support/hosts/github.ts';
import { createWorld } from '../support/world.ts';
import { race } from './measure.ts';
import { writePast } from './past.ts';
import { atMost, type Row, within } from './table.ts';
import { filesFor, numbers, writepath } from './workload.ts';
import { label, labels } from './workloads/labels.ts';

/** Gives `use` ten records, and a maker of worlds on them. */
async function withWorlds(
  use: (workload, open: (options: object) => Promise<object>) => Promise<Row[]>,
): Promise<Row[]> {
  const workload = await labels(10);
  const worlds = [];
  try {
    await workload.reset();
    return await use(workload, async (options) => {
      worlds.push(await createWorld({ files: filesFor(workload), env: workload.env, keep: true, ...options }));
      return worlds.at(-1);
    });
  } finally {
    await Promise.all([workload.stop(), ...worlds.map((world) => world.close())]);
  }
}

/** The rows about ledgers, by the name that selects them. */
export const LEDGERS: Record<string, () => Promise<Row[]>> = {
  history: () =>
    withWorlds(async (workload, open) => {
      const first = await open({ host: await gitHubHost() });
      // The past is about another record than the last plan, which would otherwise look like a person's correction.
      first.write({ 'rows.json': JSON.stringify(workload.live().with(1, label(1, 'Past'))) });
      const template = await first.show((await first.cycle()).id);
      const worlds = [];
      for (const count of [10, 10_000]) {
        const world = await open({ host: await gitHubHost() });
        await writePast(world, template, count - 1);
        // The last plan goes the whole way.
        world.root = world.clone();
        await workload.reset();
        assert.deepEqual((await world.cycle()).statuses, ['verified']);
        worlds.push(world);
      }
      const rows: Row[] = [];
      for (const command of ['apply', 'propose', 'status']) {
        const requests = [];
        const idle = worlds.map((world, index) => async () => {
          world.host.double.requests.length = 0;
          const sample = await writepath(world, command);
          assert.match(sample.output, /nothing to (apply|propose)|verified/i);
          requests[index] = world.host.double.requests.length;
          return sample;
        });
        const [few, many] = await race(5, ...idle);
        const work = `idle \`${command}\` after 10,000 plans`;
        const asked = atMost(work, requests[1], requests[0], 'forge requests');
        rows.push(within(work, many, 'after 10', few, 1.5), { ...asked, against: `after 10: ${requests[0]}` });
      }
      return rows;
    }),

  life: () =>
    withWorlds(async (workload, open) => {
      const world = await open({ host: await gitHubHost() });
      const pushes = counting(world, 'push');
      await world.approve(JSON.parse((await writepath(world, 'propose', '--json')).output).specs[0].plans[0]);
      await writepath(world, 'apply');
      assert.equal(await workload.changed(), 1);
      const work = "one plan's whole life";
      return [
        atMost(work, world.host.double.requests.length, 25, 'forge requests'),
        atMost(work, pushes(), 5, 'pushes'),
      ];
    }),

  specs: () =>
    withWorlds(async (workload, open) => {
      const settled = { ...workload, wanted: workload.live() };
      const sweeps = [];
      for (const count of [1, 200]) {
        const world = await open({
          files: Object.assign({}, ...numbers(count).map((index) => filesFor(settled, `spec-${index}`))),
        });
        // Each ledger ends with an entry of the planner's, which is the slower case: its checkpoint is not the newest commit.
        world.clock.ahead = -25 * 60 * 60 * 1000;
        assert.equal((await world.propose()).code, 0);
        world.clock.ahead = 0;
        for (const run of [await world.apply(), await world.propose()]) assert.equal(run.code, 0);
        sweeps.push(async () => {
          const sample = await writepath(world, 'apply');
          assert.equal(sample.output, 'Nothing to apply.\n');
          return sample;
        });
      }
      const [one, many] = await race(5, ...sweeps);
      assert.equal(await workload.changed(), 0);
      return [within('idle `apply` over 200 specs', many, 'one spec', one, 3)];
    }),
};
