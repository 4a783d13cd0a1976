import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runWorkflow } from '../../support/actions.ts';
import { spec, workflow } from './samples.ts';

const ANSWERS = {
  '/repos/acme/ops/pulls/1': { head: { ref: 'writepath/plan/crm/0123' } },
  '/repos/acme/ops/pulls/2': { head: { ref: 'feature' } },
  '/repos/acme/ops/git/matching-refs/heads/writepath/ledger/': ['_probe', 'crm', 'gone', '$(id)', '-x'].map((name) => ({
    ref: `refs/heads/writepath/ledger/${name}`,
  })),
};
const server = createServer((request, response) => response.end(JSON.stringify(ANSWERS[request.url]))).listen(
  0,
  '127.0.0.1',
);
await once(server, 'listening');
const folder = mkdtempSync(join(tmpdir(), 'writepath-test-'));
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

const specs = [
  spec('crm', { schedule: '5 6 * * *' }),
  spec('crm-eu'),
  spec('tags', { schedule: '9 * * * *', tiers: { default: 'notify' } }),
];

function run(name, trigger, setUp = true) {
  const checkout = (workspace) => {
    if (setUp) writeFileSync(join(workspace, 'writepath.yaml'), '');
    return { ok: true, log: '' };
  };
  const host = {
    folder,
    apiUrl: `http://127.0.0.1:${server.address().port}`,
    repository: 'acme/ops',
    token: 't',
    checkout,
  };
  return runWorkflow(workflow(name, specs), trigger, host, 'select');
}

const schedule = (cron) => ({ name: 'schedule', event: { schedule: cron } });
const dispatch = (inputs, actor?) => ({ name: 'workflow_dispatch', event: { inputs }, actor });
const comment = (body, id, issue = { number: 1, pull_request: {} }) => ({
  name: 'issue_comment',
  event: { issue, comment: { body, user: { id } } },
});
const ALL = ['apply crm', 'apply crm-eu', 'apply tags', 'apply gone'];

test.each([
  ['plan', "a spec's schedule", schedule('5 6 * * *'), ['plan crm']],
  ['plan', 'the default schedule', schedule('17 5 * * *'), ['plan crm-eu']],
  ['plan', "an unattended spec's schedule", schedule('9 * * * *'), ['plan tags', 'Apply what was queued']],
  ['plan', 'a dispatch by the apply job', dispatch({ spec: 'tags' }, 'github-actions[bot]'), ['plan tags']],
  [
    'plan',
    'a bare dispatch',
    dispatch({ spec: '' }),
    ['plan crm', 'plan crm-eu', 'plan tags', 'Apply what was queued'],
  ],
  ['plan', 'a lift', dispatch({ lift: 'abc' }), ['Lift a rejection']],
  ['plan', "an approver's /drop", comment('/drop a', 7), ['plan crm']],
  ['plan', "a stranger's /replan", comment('/replan', 8), []],
  ['plan', 'a command on an issue', comment('/replan', 7, { number: 1 }), []],
  ['plan', 'a command on another pull request', comment('/replan', 7, { number: 2, pull_request: {} }), []],
  ['apply', 'a push to the default branch', { name: 'push' }, ALL],
  ['apply', 'a push to another branch', { name: 'push', branch: 'feature' }, []],
  ['apply', 'the sweep', schedule('43 * * * *'), ALL],
  ['apply', "an approver's /confirm-deletes", comment('/confirm-deletes 2', 7), ['apply crm']],
  ['apply', 'any other comment', comment('looks fine', 7), []],
])('%s: %s', async (name, _, trigger, expected) => {
  const runs = await run(name, trigger);
  expect(runs.filter(({ ok }) => !ok)).toEqual([]);
  expect(runs.map((job) => job.name).filter((job) => job !== 'Select the specs')).toEqual(expected);
});

test.each([{ spec: 'typo' }, { spec: '__proto__' }, { input: '[]' }])(
  'a dispatch with %j fails and plans nothing',
  async (inputs) => {
    expect(await run('plan', dispatch(inputs))).toMatchObject([
      { ok: false, log: expect.stringContaining('name a spec') },
    ]);
  },
);

test.each(['plan', 'apply'])('before the repository is set up, %s says so and passes', async (name) => {
  expect(await run(name, dispatch({}), false)).toMatchObject([
    { ok: true, log: expect.stringContaining('writepath init') },
  ]);
});
