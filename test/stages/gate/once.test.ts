import { expect, test } from 'vitest';
import { tamperer } from '../../support/forger.ts';
import { gitIn } from '../../support/git.ts';
import { KEYS } from '../../support/world.ts';

import { approved, expectRefusal, onGitHub } from './refused.ts';

// In each test the plan is sound but for one thing, so the named rule alone stands between it and a write.

test('a ledger that can be rewound is refused, unless the settings say so', async () => {
  const world = await approved();
  gitIn(new URL(world.host.remote).pathname, ['config', 'receive.denyNonFastForwards', 'false']);
  await expectRefusal(world, 'ledger-unprotected');
  await world.push({ 'writepath.yaml': { ...world.settings, unprotected: true } });
  expect((await world.apply()).statuses).toEqual(['verified']);
});

test('a ledger that was replaced does not let a plan run again', async () => {
  const world = await approved();
  await world.apply();
  world.crm.edit(1, { seats: 10 });
  world.crm.requests.length = 0;
  gitIn(new URL(world.host.remote).pathname, ['branch', '-D', 'writepath/ledger/contacts']);
  await expectRefusal(world, 'ledger-rewritten');
});

test('a plan that was reverted is cancelled, and does not revive when the revert is reverted', async () => {
  const world = await approved();
  const clone = tamperer(world, 'main');
  clone.git('revert', '--no-edit', '-m', '1', 'HEAD');
  clone.publish();
  expect(await world.apply()).toMatchObject({ code: 0, results: [] });
  expect((await world.show(world.offered.id)).state).toBe('cancelled');
  clone.git('revert', '--no-edit', 'HEAD');
  clone.publish();
  await expectRefusal(world, 'ended');
});

test('a pull request that was closed does not revive when it is reopened', async () => {
  const world = await onGitHub();
  const { plan } = await world.propose();
  await world.host.close(plan.branch);
  await world.host.reopen(plan.branch);
  await world.approve(plan);
  await expectRefusal(world, 'ended');
});

test('the apply key cannot propose, and the plan key cannot apply', async () => {
  const world = await approved();
  expect((await world.apply({ env: { WRITEPATH_APPLY_KEY: KEYS.plan.secretKey } })).code).toBe(2);
  expect((await world.run(['propose'], { env: { WRITEPATH_PLAN_KEY: KEYS.apply.secretKey } })).code).toBe(2);
  expect(world.crm.writes()).toEqual([]);
});
