import { afterAll, beforeAll, expect, test } from 'vitest';
import { agentWorld, request } from '../mcp/agent.ts';
import { giteaHost } from '../support/hosts/gitea.ts';
import { type Gitea, startGitea } from './servers/gitea.ts';

let gitea: Gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test("on Gitea, an agent hears why one request was turned down, and sees the next one's verified write", async () => {
  const host = await giteaHost(gitea);
  const { crm, world, call } = await agentWorld({ host });

  const [tooMany] = (await call('propose_seats', request(900, 'first'))).plans;
  const [{ branch, body }] = await host.pulls();
  expect(body).toContain('Untrusted input from an agent');
  await host.comment(branch, 'alice', 'They pay for 20 only.');
  await host.close(branch);
  expect(await call('get_plan', { plan: tooMany.id })).toMatchObject({
    plans: [{ state: 'rejected' }],
    untrusted: { plans: [{ reason: 'alice wrote: They pay for 20 only.' }] },
  });

  const [{ id, url }] = (await call('propose_seats', request(20, 'second'))).plans;
  expect((await call('propose_seats', request(20, 'second'))).plans).toMatchObject([{ id, url, isNew: false }]);
  const open = (await host.pulls()).filter(({ state }) => state === 'open');
  expect(open).toHaveLength(1);
  expect(crm.writes()).toEqual([]);

  await host.merge(open[0].branch, { method: 'squash' });
  await world.apply();
  expect((await call('get_plan', { spec: 'seats', requestKey: 'second' })).plans).toMatchObject([
    { id, url, state: 'verified', tally: { verified: 1 } },
  ]);
  expect(crm.writes()).toMatchObject([{ method: 'PATCH', body: { seats: 20 } }]);
});
