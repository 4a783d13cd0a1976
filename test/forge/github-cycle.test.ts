import { expect, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../support/contacts.ts';
import { counting } from '../support/git-trace.ts';
import { gitHubHost } from '../support/hosts/github.ts';
import { proposed, wholeCycle } from './suite/cycle.ts';

wholeCycle(gitHubHost);

test("a plan's whole life takes at most 25 requests and 5 pushes", async () => {
  const host = await gitHubHost();
  const world = await contactsWorld({ host, wanted: [{ ...ADA, seats: 20 }, BEN] });
  const pushes = counting(world, 'push');
  expect(await world.cycle()).toMatchObject({ code: 0, statuses: ['verified', 'verified'] });
  expect(host.double.requests.length).toBeLessThanOrEqual(25);
  // The proposal, the probe's rewind, the claim, the result, and the note that people were told.
  expect(pushes()).toBe(5);
});

test('a plan waits while GitHub lags, and is then applied', async () => {
  const host = await gitHubHost();
  const { crm, plan, apply } = await proposed(host);
  await host.merge(plan.branch, { method: 'squash' });
  host.double.state.lagging = true;
  expect(await apply()).toMatchObject({ codes: ['merge-unsettled'] });
  expect(crm.writes()).toEqual([]);
  host.double.state.lagging = false;
  expect(await apply()).toMatchObject({ code: 0, statuses: ['verified', 'verified'] });
});
