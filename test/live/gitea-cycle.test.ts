import { afterAll, beforeAll, expect, test } from 'vitest';
import { proposed, wholeCycle } from '../forge/suite/cycle.ts';
import { Clone } from '../support/clone.ts';
import { giteaHost } from '../support/hosts/gitea.ts';
import { startGitea } from './servers/gitea.ts';

let gitea = null;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

wholeCycle(() => giteaHost(gitea));

test("a push in an approver's name is no approval, also once manual-merge detection is off again", async () => {
  const host = await giteaHost(gitea);
  const { world, crm, plan, apply } = await proposed(host);
  const detect = (on) => host.api('owner', 'PATCH', '', { has_pull_requests: true, autodetect_manual_merge: on });
  await detect(true);
  const clone = new Clone(`${world.folder}/forger`, host.ownerRemote);
  clone.land(plan.branch, 'merge', { committer: ['alice', 'alice@example.com'] });
  const merger = async () => (await host.api('owner', 'GET', `/pulls/${plan.pull.number}`)).merged_by?.login;
  await expect.poll(merger, { timeout: 60_000, interval: 200 }).toBe('alice');
  expect(await apply()).toMatchObject({ code: 3, codes: ['untrusted-forge'] });
  await detect(false);
  await apply();
  expect(crm.writes()).toEqual([]);
});
