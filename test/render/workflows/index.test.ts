import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { settings, spec, workflow } from './samples.ts';

const api = (prefix) => ({
  evidence: { rows: { type: 'postgres', url: { secret: `${prefix}_SOURCE` } } },
  target: {
    type: 'http',
    baseUrl: { env: `${prefix}_URL` },
    auth: { read: { bearer: { secret: `${prefix}_READ` } }, write: { bearer: { secret: `${prefix}_WRITE` } } },
  },
});

const named = (job, context = 'secrets') =>
  [...JSON.stringify(job).matchAll(new RegExp(`\\{ ${context}\\.(\\w+)`, 'g'))].map(([, name]) => name);

test("a job names its own specs' secrets and no other's, and the planner gets no write secret", () => {
  const specs = [spec('crm', api('CRM')), spec('erp', api('ERP'))];
  const [plan, apply] = ['plan', 'apply'].map((name) => parse(workflow(name, specs)).jobs);
  expect(named(plan['plan-1'])).toEqual(['CRM_READ', 'CRM_SOURCE', 'SLACK_URL', 'WRITEPATH_PLAN_KEY']);
  expect(named(apply['apply-2'])).toEqual(['ERP_READ', 'ERP_WRITE', 'SLACK_URL', 'WRITEPATH_APPLY_KEY']);
  expect([named(plan['plan-1'], 'vars'), named(apply['apply-2'], 'vars')]).toEqual([['CRM_URL'], ['ERP_URL']]);
  expect([plan['plan-1'].environment, apply['apply-2'].environment]).toEqual(['writepath-plan', 'writepath-apply']);
  expect([named(plan.select), named(apply.select), named(parse(workflow('validate', specs)))]).toEqual([[], [], []]);
  expect(plan['plan-1'].permissions).not.toHaveProperty('actions');
});

test("a field or an input's schema that only looks like a reference names no secret", () => {
  const lookalike = spec('a', {
    evidence: { rows: { type: 'input', schema: { default: { secret: 'SAMPLE' } } } },
    records: { from: 'rows', key: ['secret'], fields: { secret: 'row' } },
  });
  expect(named(parse(workflow('plan', [lookalike])).jobs['plan-1'])).toEqual(['SLACK_URL', 'WRITEPATH_PLAN_KEY']);
});

test("a spec that names Actions' own token gets the job's", () => {
  const issues = spec('a', {
    target: { type: 'http', baseUrl: { env: 'GITHUB_API_URL' }, auth: { write: { secret: 'GITHUB_TOKEN' } } },
  });
  const { env } = parse(workflow('apply', [issues])).jobs['apply-1'].steps.find(({ id }) => id === 'apply');
  expect(env.GITHUB_TOKEN).toContain('github.token');
  expect(env).not.toHaveProperty('GITHUB_API_URL');
});

test('600 specs that share secrets fill three matrices, none over 256', () => {
  const { jobs } = parse(
    workflow(
      'plan',
      Array.from({ length: 600 }, (_, index) => spec(`s${index}`)),
    ),
  );
  const routes = jobs.select.steps[1].env.WRITEPATH_ROUTES.trim().split('\n');
  const sizes = ['plan-1', 'plan-2', 'plan-3'].map(
    (job) => routes.filter((line) => JSON.parse(line)[1].job === job).length,
  );
  expect(sizes).toEqual([256, 256, 88]);
});

test('100 specs with secrets of their own, all that an environment holds, fit, and a workflow that GitHub would not run is refused', () => {
  const specs = (length) => Array.from({ length }, (_, index) => spec(`s${index}`, api(`S${index}`)));
  expect(parse(workflow('apply', specs(100))).jobs).toHaveProperty('apply-100');
  expect(() => workflow('apply', specs(300))).toThrow('500 KB');
});

test('only a spec with git evidence gets the whole history', () => {
  const { jobs } = parse(workflow('plan', [spec('a'), spec('b', { evidence: { work: { type: 'git' } } })]));
  expect([jobs['plan-1'], jobs['plan-2']].map(({ steps }) => steps[0].with['fetch-depth'])).toEqual([undefined, 0]);
});

test.each(['plan', 'apply', 'validate'])('%s puts no expression in a script, and pins each action', (name) => {
  const { jobs, permissions } = parse(workflow(name, [spec('a', { tiers: { default: 'notify' } })]));
  const steps = Object.values(jobs).flatMap((job) => job.steps);
  expect(permissions).toEqual({});
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
  expect(steps.filter(({ uses }) => uses && !/@[0-9a-f]{40}$/.test(uses))).toEqual([]);
  expect(steps.filter(({ run }) => /\bnp[mx]\b/.test(run ?? ''))).toEqual([]);
});

test('Gitea, whose Actions have no environments, gets no workflow that holds secrets', () => {
  const gitea = { ...settings, forge: { type: 'gitea' } };
  expect(['plan', 'apply', 'validate'].filter((name) => workflow(name, [spec('a')], gitea))).toEqual(['validate']);
});
