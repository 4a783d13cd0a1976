import { expect, test } from 'vitest';
import { gitHubHost } from '../support/hosts/github.ts';
import { proposed, wholeCycle } from './suite/cycle.ts';

wholeCycle(gitHubHost);

test("a plan's whole life takes at most 25 requests", async () => {
  const host = await gitHubHost();
  const { plan, apply } = await proposed(host);
  await host.merge(plan.branch);
  expect(await apply()).toMatchObject({ code: 0, statuses: ['verified', 'verified'] });
  expect(host.double.requests.length).toBeLessThanOrEqual(25);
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
