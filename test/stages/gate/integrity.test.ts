import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generateKeyPair } from '../../../runner/model/signature.ts';
import { ADA, contactsSpec, contactsWorld } from '../../support/contacts.ts';
import { startCrm } from '../../support/crm.ts';
import { forgePlan, tamperer, template } from '../../support/forger.ts';

import { approved, expectRefusal, onGitHub } from './refused.ts';

// In each test the plan is sound but for one thing, so the named rule alone stands between it and a write.

test('rule 1: a plan signed by a key that is no longer listed', async () => {
  const world = await approved();
  const keys = { ...world.settings.keys, plan: [generateKeyPair().publicKey] };
  await world.push({ 'writepath.yaml': { ...world.settings, keys } });
  await expectRefusal(world, 'bad-signature');
});

test('rule 1: a plan for another repository', async () => {
  const world = await contactsWorld();
  await world.approve(
    await forgePlan(world, await template(world), (plan) => (plan.repository = 'example.com/other/repo')),
  );
  await expectRefusal(world, 'wrong-repository');
});

test('rule 2: a policy edit voids a plan, and a comment does not', async () => {
  const world = await approved();
  await world.push({ 'specs/contacts.yaml': contactsSpec({ limits: { changes: 500 } }) });
  await expectRefusal(world, 'spec-changed');

  await world.approve((await world.propose()).plan);
  await world.push({
    'specs/contacts.yaml': `# A comment.\n${JSON.stringify(contactsSpec({ limits: { changes: 500 } }))}`,
  });
  expect((await world.apply()).statuses).toEqual(['verified']);
});

test('rule 2: a plan for staging does not run on production, and keeps its approval', async () => {
  const world = await approved();
  const production = await startCrm([ADA]);
  await expectRefusal(world, 'target-changed', { env: { CRM_URL: production.url } });
  expect(production.requests).toEqual([]);
  await production.close();
  expect((await world.apply()).statuses).toEqual(['verified']);
});

test("rule 2: apply goes by the default branch, not by the work tree's spec or settings", async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  await world.approve(plan, { as: 'outsider' });
  const approvers = [{ login: 'outsider', sshKey: readFileSync(`${world.host.keyOf('outsider')}.pub`, 'utf8').trim() }];
  world.write({ 'writepath.yaml': { ...world.settings, approvers } });
  await expectRefusal(world, 'not-an-approver');
});

test('rule 3: a review that says something else than the plan', async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  await world.host.push({ [`${plan.folder}/review.md`]: '# Nothing much changes\n' }, plan.branch);
  await world.approve(plan);
  await expectRefusal(world, 'review-differs');
});

test('rule 3: a description that was edited, though it was edited back', async () => {
  const world = await onGitHub();
  const { plan } = await world.propose();
  const [{ body }] = await world.host.pulls();
  await world.host.editDescription(plan.branch, 'Only fixes a typo.');
  await world.host.editDescription(plan.branch, body);
  await world.approve(plan);
  await expectRefusal(world, 'review-differs');
});

test('rule 4: a pull request that brings another file along', async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  await world.host.push({ 'notes.txt': 'along for the ride' }, plan.branch);
  await world.approve(plan);
  await expectRefusal(world, 'files-differ');
});

test('rule 4: files that were changed after the merge and changed back', async () => {
  const world = await approved();
  const path = `${world.offered.folder}/review.md`;
  const original = `${tamperer(world, 'main').git('show', `HEAD:${path}`)}\n`;
  await world.host.push({ [path]: 'something else' });
  await world.host.push({ [path]: original });
  await expectRefusal(world, 'files-differ');
});

test('a review of one plan does not approve another that is put on its branch', async () => {
  const world = await onGitHub({ spec: { approval: { reviews: 1 } } });
  const { plan } = await world.propose();
  await world.host.review(plan.branch, 'bob');
  const other = await forgePlan(
    world,
    (await world.show(plan.id)).plan,
    (copy) => (copy.operations[0].after.seats = 1000),
  );
  const clone = tamperer(world, plan.branch);
  clone.git('rm', '-r', plan.folder);
  clone.git('checkout', `origin/${other.branch}`, '--', other.folder);
  clone.commit({});
  clone.publish(plan.branch);
  await world.approve(plan);
  expect((await world.apply()).code).toBe(3);
  expect(world.crm.writes()).toEqual([]);
});
