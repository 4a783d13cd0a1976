import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';
import { asPlanner, forgePlan, tamperer, template } from '../../support/forger.ts';
import { gitHubHost } from '../../support/hosts/github.ts';
import { KEYS } from '../../support/world.ts';
import { expectRefusal } from './refused.ts';

// The planner holds its key and can push any branch but the default one.

const renames = {
  tiers: { rules: [{ when: 'op == "update" && changed == ["name"]', tier: 'autonomous' }] },
  limits: { unattended: 2 },
};
const renamed = (contact) => ({ ...contact, name: `${contact.name} X` });

function rename(plan, { email, name, seats }, id) {
  const before = { email, name, seats };
  plan.operations = [{ op: 'update', key: email, id: String(id), before, after: renamed(before), changed: ['name'] }];
}

test('a planner that forges tiers and operations gets no write', async () => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [{ ...ADA, seats: 20 }, BEN], spec: renames });
  const plan = { ...(await template(world)), tier: 'autonomous' };
  const forgeries = {
    'a tier that is too low': ['tier-too-low', () => {}],
    'a change that it does not declare': [
      'malformed-plan',
      ({ operations: [first] }) => Object.assign(first, { after: renamed(first.after), changed: ['name'] }),
    ],
    'an unmanaged field': [
      'malformed-plan',
      (copy) => {
        rename(copy, ADA, 1);
        copy.operations[0].after.role = 'admin';
      },
    ],
    "another record's id": ['stale', (copy) => rename(copy, ADA, 2)],
    'a false before': ['stale', (copy) => rename(copy, { ...BEN, seats: 20 }, 2)],
    'a delete': [
      'deletes-unconfirmed',
      ({ operations: [first] }) => Object.assign(first, { op: 'delete', after: null, changed: [] }),
    ],
    'a later expiry': [
      'malformed-plan',
      (copy) => {
        rename(copy, ADA, 1);
        copy.expiresAt = '2999-01-01T00:00:00.000Z';
      },
    ],
    'a better trust class': [
      'malformed-plan',
      (copy) => {
        rename(copy, ADA, 1);
        copy.evidence[0].trust = 'human';
      },
    ],
  };
  const ids = {};
  for (const [name, [, change]] of Object.entries(forgeries)) ids[(await forgePlan(world, plan, change)).id] = name;
  const { refusals } = await world.apply();
  expect(Object.fromEntries(refusals.map(({ plan, code }) => [ids[plan], code]))).toEqual(
    Object.fromEntries(Object.entries(forgeries).map(([name, [code]]) => [name, code])),
  );
  expect(world.crm.writes()).toEqual([]);
});

test('a planner cannot queue a plan that needs approval', async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  const {
    ref,
    entries: [proposal],
  } = await world.show(plan.id);
  const { counts, expiresAt, request } = proposal;
  await asPlanner(world, (recorder) =>
    recorder.decide([{ kind: 'proposal', plan: ref, tier: 'autonomous', counts, expiresAt, request }]),
  );
  await expectRefusal(world, 'not-merged');
});

test("a planner's own review and merge count for nothing", async () => {
  const world = await contactsWorld({ host: await gitHubHost(), spec: { approval: { reviews: 1 } } });
  const { plan } = await world.propose();
  await world.host.review(plan.branch, 'outsider');
  await world.approve(plan, { as: 'bot' });
  await expectRefusal(world, 'not-an-approver');
});

test('a planner that rewrites the ledger gains nothing beyond the unattended budget', async () => {
  const world = await contactsWorld({ live: [ADA, BEN, CY], wanted: [renamed(ADA), BEN, CY], spec: renames });
  const plan = await template(world);
  await world.apply();
  const early = tamperer(world);
  const first = await forgePlan(world, plan);
  await forgePlan(world, plan, (copy) => rename(copy, BEN, 2));
  expect((await world.apply()).statuses).toEqual(['verified', 'verified']);

  const attempts = [
    // Removes every entry and checkpoint.
    (clone) => clone.git('rm', '-r', '.'),
    // Puts back the checkpoint from before the budget was spent.
    (clone) => clone.commit({ 'summary.json': readFileSync(`${early.folder}/summary.json`) }),
    // Hides the newer history behind a second parent.
    (clone) => {
      const tip = clone.git('rev-parse', 'HEAD');
      clone.git('checkout', '--detach', early.git('rev-parse', 'HEAD'));
      clone.git('merge', '--no-ff', '-s', 'ours', '-m', 'Tidy up', tip);
    },
  ];
  for (const attempt of attempts) {
    const clone = tamperer(world);
    attempt(clone);
    clone.commit({ 'note.txt': 'tidied' });
    clone.publish('writepath/ledger/contacts');
    await forgePlan(world, plan, (copy) => rename(copy, CY, 3));
    expect((await world.apply()).codes).toEqual(['over-budget']);
  }

  // Signs the apply job's kinds of entry with its own key, under either role.
  const result = {
    kind: 'result',
    plan: first.ref,
    authority: { tier: 'confirm', policy: '' },
    claimedAt: '',
    outcomes: [],
  };
  await asPlanner(world, (recorder) => recorder.decide([result]), { keys: KEYS.plan, role: 'apply' });
  await asPlanner(world, (recorder) => recorder.decide([{ kind: 'swept', commit: '0'.repeat(40), merged: [] }]));
  await forgePlan(world, plan, (copy) => rename(copy, CY, 3));
  expect((await world.apply()).codes).toEqual(['over-budget']);
  expect(world.crm.writes()).toHaveLength(2);
  expect(new Set((await world.log()).tampering.map(({ what }) => what))).toContain('forged');
});

test('a spent plan stays spent when its claim is removed and it is queued again', async () => {
  const world = await contactsWorld({ wanted: [renamed(ADA)], spec: renames });
  const { id, proposed } = await world.cycle();
  const {
    ref,
    entries: [{ counts, expiresAt, request }],
  } = await world.show(id);
  world.crm.edit(1, { name: ADA.name });
  world.crm.requests.length = 0;

  const clone = tamperer(world);
  const folder = proposed.plan.folder;
  clone.git(
    'rm',
    'summary.json',
    'memory.json',
    ...readdirSync(`${clone.folder}/${folder}`)
      .filter((name) => name.startsWith('apply-'))
      .map((name) => `${folder}/${name}`),
  );
  clone.commit({});
  clone.publish('writepath/ledger/contacts');
  // The next day's run writes a checkpoint in which the plan is long done.
  world.clock.advance('25h');
  await world.apply();
  await asPlanner(world, (recorder) =>
    recorder.decide([{ kind: 'proposal', plan: ref, tier: 'autonomous', counts, expiresAt, request }]),
  );
  await expectRefusal(world, 'ended');
});
