import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { runWorkflow } from '../support/actions.ts';
import { READ_TOKEN, startCrm, WRITE_TOKEN } from '../support/crm.ts';
import { gitIn } from '../support/git.ts';
import { onGitHub } from './github.ts';
import { crmSpec, keysOf } from './newcomer.ts';

test('the generated workflows take a request to a verified write, and a refused plan to a fresh one', async () => {
  const { double, state, dispatches, user } = await onGitHub();
  const crm = await startCrm([{ email: 'ada@example.com', name: 'Ada' }]);
  onTestFinished(() => crm.close());
  user.write('specs/crm.yaml', crmSpec());
  user.write('specs/agent.yaml', crmSpec('', '{ type: input, trust: agent, schema: { type: array } }'));
  user.write('data.csv', 'email,name\nada@example.com,Ada Example\n');
  user.git('add', '.');
  user.git('commit', '-m', 'Add the specs');
  const keys = keysOf(
    await user.json('init', '--forge', 'github', '--api-url', double.url, '--approver', 'alice', '--push'),
  );

  const host = {
    folder: user.folder,
    apiUrl: double.url,
    repository: 'example-org/operations',
    token: state.accounts.bot.token,
    vars: { CRM_URL: crm.url },
    secrets: {},
    checkout: (workspace) => ({
      ok: true,
      log: gitIn(workspace, ['clone', '-q', '--depth=1', pathToFileURL(state.remote).href, '.']),
    }),
  };
  const run = (name, trigger) => runWorkflow(user.read(`.github/workflows/writepath-${name}.yml`), trigger, host);
  const passing = async (name, trigger) => {
    const runs = await run(name, trigger);
    expect(runs.filter(({ ok }) => !ok).map(({ log }) => log)).toEqual([]);
    return runs.at(-1);
  };
  const dispatch = (inputs) => ({ name: 'workflow_dispatch', event: { inputs } });
  const openPulls = () => state.items.filter((item) => item.head && item.state === 'open');

  expect((await passing('validate', { name: 'pull_request' })).log).toContain('The workflows match');
  expect((await passing('plan', dispatch({ spec: 'crm' }))).log).toContain('WRITEPATH_PLAN_KEY is not set yet');

  // Both environments hold everything, so only what a job names keeps a secret from it.
  const all = { ...keys, CRM_READ_TOKEN: READ_TOKEN, CRM_WRITE_TOKEN: WRITE_TOKEN };
  host.secrets = { 'writepath-plan': all, 'writepath-apply': all };
  const reason = `--json "$(touch '${user.folder}/ran')"`;
  const input = JSON.stringify([{ email: 'bo@example.com', name: 'Bo `id` $HOME' }]);
  const request = await passing('plan', dispatch({ spec: 'agent', input, 'request-key': 'r1', reason }));
  expect(Object.values(request.env)).not.toContain(WRITE_TOKEN);
  expect(request.summary).not.toBe('');
  expect(() => readFileSync(`${user.folder}/ran`)).toThrow();
  await passing('plan', { name: 'schedule', event: { schedule: '17 5 * * *' } });
  expect([openPulls().length, crm.writes()]).toEqual([2, []]);

  for (const { number } of openPulls()) state.merge(number, 'alice', 'merge');
  crm.edit(1, { name: 'Ada, edited by hand' });
  const applied = await run('apply', { name: 'push' });
  expect(applied.map(({ name, ok }) => [name, ok]).slice(1)).toEqual([
    ['apply agent', true],
    ['apply crm', false],
  ]);
  expect(crm.contacts().map(({ name }) => name)).toEqual(['Ada, edited by hand', 'Bo `id` $HOME']);
  expect(dispatches).toEqual([{ file: 'writepath-plan.yml', ref: 'main', inputs: { spec: 'crm' } }]);

  await passing('plan', { ...dispatch(dispatches[0].inputs), actor: 'github-actions[bot]' });
  const [{ number }] = openPulls();
  state.comment(number, 'alice', '/replan');
  const comment = { body: '/replan', user: { id: state.accounts.alice.id } };
  expect(
    (await passing('plan', { name: 'issue_comment', event: { issue: { number, pull_request: {} }, comment } })).name,
  ).toBe('plan crm');
  expect(openPulls().map((pull) => pull.number)).not.toContain(number);

  const [rejected] = openPulls();
  state.update(rejected.number, { state: 'closed' });
  await passing('plan', dispatch({ spec: 'crm' }));
  expect(openPulls()).toEqual([]);
  expect((await passing('plan', dispatch({ lift: rejected.head.ref.slice(-32) }))).log).toMatch(/lift|again/i);
  expect(crm.writes()).toHaveLength(1);
});
