import { expect, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../../support/contacts.ts';
import { forgePlan, template } from '../../support/forger.ts';
import { gitHubHost } from '../../support/hosts/github.ts';

import { approved, expectRefusal, onGitHub } from './refused.ts';

// In each test the plan is sound but for one thing, so the named rule alone stands between it and a write.

test('rule 6: a field that the spec does not allow', async () => {
  const world = await contactsWorld({ spec: { allow: { update: { fields: ['seats'] } } } });
  const forged = await forgePlan(world, await template(world), ({ operations: [operation] }) => {
    operation.after.name = 'Mallory';
    operation.changed = ['name', 'seats'];
  });
  await world.approve(forged);
  await expectRefusal(world, 'not-allowed');
});

test('rule 6: a vetoed value, though an approver merged it', async () => {
  const world = await contactsWorld({ spec: { tiers: { rules: [{ when: 'after.seats > 1000', tier: 'veto' }] } } });
  await world.approve(await forgePlan(world, await template(world), (plan) => (plan.operations[0].after.seats = 5000)));
  await expectRefusal(world, 'vetoed');
});

test('rule 7: a merge by someone who is not listed', async () => {
  const world = await contactsWorld();
  await world.approve((await world.propose()).plan, { as: 'outsider' });
  await expectRefusal(world, 'not-an-approver');
});

test('rule 7: an approval holds for 71:59 and not for 72:01', async () => {
  const late = await approved();
  late.clock.advance(`${72 * 60 + 1}m`);
  await expectRefusal(late, 'expired');
  expect((await late.show(late.offered.id)).state).toBe('expired');

  const timely = await approved();
  timely.clock.advance(`${71 * 60 + 59}m`);
  expect((await timely.apply()).statuses).toEqual(['verified']);
});

test('rule 8: a dismissed review, and one person twice, make no quorum', async () => {
  const world = await onGitHub({ spec: { approval: { reviews: 2 } } });
  const rounds = [
    async (branch) => Promise.all(['bob', 'bob'].map((as) => world.host.review(branch, as))),
    async (branch) => {
      await world.host.review(branch, 'bob');
      await world.host.dismissReviews(branch);
      await world.host.review(branch, 'alice');
    },
  ];
  for (const review of rounds) {
    const { plan } = await world.propose();
    await review(plan.branch);
    await world.approve(plan);
    await expectRefusal(world, 'reviews-missing');
  }
  const { plan } = await world.propose();
  for (const as of ['alice', 'bob']) await world.host.review(plan.branch, as);
  await world.approve(plan);
  expect((await world.apply()).statuses).toEqual(['verified']);
});

test('rule 9: deletes wait for the right count from an approver, before any request to the target', async () => {
  const world = await onGitHub({ live: [ADA, BEN], wanted: [ADA] });
  const { plan } = await world.propose();
  await world.approve(plan, { confirmDeletes: 2 });
  await world.host.comment(plan.branch, 'outsider', '/confirm-deletes 1');
  await world.host.editComment(await world.host.comment(plan.branch, 'alice', 'Hm.'), '/confirm-deletes 1');
  world.crm.requests.length = 0;
  await expectRefusal(world, 'deletes-unconfirmed');
  expect(world.crm.requests).toEqual([]);

  await world.host.comment(plan.branch, 'bob', '/confirm-deletes 1');
  expect((await world.apply()).statuses).toEqual(['verified']);
});

test('rule 9: on plain git a merge without the trailer ends the plan', async () => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [ADA] });
  await world.approve((await world.propose()).plan, { confirmDeletes: undefined });
  await expectRefusal(world, 'deletes-unconfirmed');
  expect((await world.cycle()).statuses).toEqual(['verified']);
});

test('rule 10: an approver who has lost access since', async () => {
  const world = await approved({ host: await gitHubHost() });
  await world.host.removeAccess('alice');
  await expectRefusal(world, 'approver-lost-access');
});

test('rule 10: a write identity that fails the permission check spends no approval', async () => {
  const world = await approved({
    spec: { target: { permission: [{ get: '/contacts/1', success: 'body.?canWrite.orValue(false)' }] } },
  });
  await expectRefusal(world, 'no-permission');
  world.crm.edit(1, { canWrite: true });
  expect((await world.apply()).statuses).toEqual(['verified']);
});
