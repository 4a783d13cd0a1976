import { expect, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../../support/contacts.ts';
import { asPlanner, forgePlan, template } from '../../support/forger.ts';
import { expectRefusal, onGitHub } from './refused.ts';

// A planner that holds its key tries to get round the spec's rules with plans that are well formed.

const update = (id, before, seats) => ({
  op: 'update',
  key: before.email.toLowerCase(),
  id,
  before,
  after: { ...before, seats },
  changed: ['seats'],
});

test("rules go by the target's spelling of a value, not the planner's", async () => {
  const tiers = { default: 'autonomous', rules: [{ when: 'before.email == "ben@example.com"', tier: 'veto' }] };
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [{ ...ADA, seats: 20 }, BEN], spec: { tiers } });
  await forgePlan(world, await template(world), (plan) => {
    plan.operations = [update('2', { ...BEN, email: 'BEN@example.com' }, 99)];
  });
  await expectRefusal(world, 'stale');
});

test.each(['refuse', 'skip'])(
  'an operation that will be skipped balances no total, with onStale: %s',
  async (onStale) => {
    const tiers = {
      default: 'autonomous',
      rules: [{ when: 'plan.map(o, o.after.seats - o.before.seats).sum() > 10', tier: 'veto' }],
    };
    const world = await contactsWorld({ spec: { tiers, onStale } });
    await forgePlan(world, await template(world), (plan) => {
      plan.operations = [update('1', ADA, 1010), { ...update('77', { ...BEN, seats: 1000 }, 0), apart: true }];
    });
    await expectRefusal(world, 'stale');
  },
);

test('a write that failed returns only in a plan that says so', async () => {
  const world = await contactsWorld();
  world.crm.intercept((request, response, next) => (request.method === 'GET' ? next() : response.status(422).json({})));
  await world.cycle();
  world.crm.intercept();
  world.crm.requests.length = 0;
  await world.approve(await forgePlan(world, await template(world), (plan) => delete plan.operations[0].note));
  await expectRefusal(world, 'review-differs');
});

test('a plan that is merged after /drop is refused, and comes back without that record', async () => {
  const world = await onGitHub({ wanted: [{ ...ADA, seats: 20 }, BEN] });
  const { plan } = await world.propose();
  await world.host.comment(plan.branch, 'alice', `/drop ${ADA.email}`);
  await world.approve(plan);
  await expectRefusal(world, 'dropped');
  expect((await world.propose()).plans).toMatchObject([{ counts: { create: 1, update: 0 } }]);
});

test("a planner's malformed entries stop neither the ledger nor an approved plan", async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  const { ref } = await world.show(plan.id);
  await asPlanner(world, (recorder) => recorder.decide([{ kind: 'ran', plan: ref }]));
  await asPlanner(world, (recorder) => recorder.decide([{ kind: 'ran', sequence: 2 ** 48 }]));
  await world.host.close(plan.branch);
  await world.propose();
  expect((await world.propose()).leftOut).toMatchObject([{ cause: 'rejected' }]);
  expect((await world.log()).tampering).toMatchObject([{ what: 'forged' }, { what: 'forged' }]);
  world.want([{ ...ADA, seats: 30 }]);
  expect((await world.cycle()).statuses).toEqual(['verified']);
});
