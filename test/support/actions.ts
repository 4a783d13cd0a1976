import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { parse } from 'yaml';

/** Evaluates with GitHub's own implementation of the expression language. */
function evaluate(source, context, failed = false) {
  const status = { failure: failed, cancelled: false };
  const functions = Object.entries(status).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  const expression = new Parser(new Lexer(source).lex().tokens, Object.keys(context), functions).parse();
  const values = JSON.parse(JSON.stringify(context), data.reviver);
  const result = new Evaluator(expression, values, new Map(functions.map((one) => [one.name, one]))).evaluate();
  return JSON.parse(JSON.stringify(result, data.replacer));
}

const fill = (text, context) =>
  String(text).replace(/\$\{\{(.*?)\}\}/g, (_, source) => evaluate(source, context) ?? '');
const bare = (text) => text.replace(/^\$\{\{(.*)\}\}$/, '$1');

/** Without a status function, a condition also asks that all went well before. */
function holds(condition = 'true', context, { failed, skipped = false }) {
  const own = /failure\(|cancelled\(/.test(condition);
  return (own || !(failed || skipped)) && Boolean(evaluate(bare(condition), context, failed));
}

function exec(program, words, options) {
  return new Promise((resolve) => {
    execFile(program, words, options, (error, stdout, stderr) => resolve({ ok: !error, log: stdout + stderr }));
  });
}

async function runStep(step, context, machine) {
  const { workspace, temp, host } = machine;
  if (step.uses?.startsWith('actions/setup-node@')) return { ok: true, log: '' };
  if (step.uses?.startsWith('actions/checkout@')) return host.checkout(workspace, step.with);
  const [script, output] = [join(temp, 'script'), join(temp, 'output')];
  writeFileSync(script, step.run);
  writeFileSync(output, '');
  const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value, context)]));
  const env = { ...machine.env, GITHUB_OUTPUT: output, ...own };
  const [program, ...words] = (step.shell ?? 'bash -e {0}').replace('{0}', script).split(' ');
  const result = await exec(program, words, { cwd: workspace, env });
  const lines = readFileSync(output, 'utf8').matchAll(/^(\w+)=(.*)$/gm);
  return { ...result, env: own, outputs: Object.fromEntries([...lines].map(([, name, value]) => [name, value])) };
}

async function runJob(job, shared, host) {
  const folder = mkdtempSync(join(host.folder, 'job-'));
  const [workspace, temp] = [join(folder, 'workspace'), join(folder, 'temp')];
  for (const path of [workspace, temp]) mkdirSync(path);
  const { github } = shared;
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: folder,
    RUNNER_TEMP: temp,
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTOR: github.actor,
    GITHUB_API_URL: host.apiUrl,
    GITHUB_EVENT_NAME: github.event_name,
    GITHUB_EVENT_PATH: join(temp, 'event.json'),
    GITHUB_REF_NAME: github.ref_name,
    GITHUB_REPOSITORY: host.repository,
    GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
  };
  writeFileSync(env.GITHUB_EVENT_PATH, JSON.stringify(github.event));
  writeFileSync(env.GITHUB_STEP_SUMMARY, '');
  const context = { ...shared, secrets: host.secrets?.[job.environment] ?? {}, vars: host.vars ?? {}, steps: {} };
  const run = { name: fill(job.name, context), ok: true, log: '', env: {} };
  for (const step of job.steps) {
    if (!holds(step.if, context, { failed: !run.ok })) continue;
    const { ok, log, outputs, env: given } = await runStep(step, context, { workspace, temp, env, host });
    if (step.id) context.steps[step.id] = { outputs, outcome: ok ? 'success' : 'failure' };
    Object.assign(run, { ok: run.ok && ok, log: run.log + log, env: { ...run.env, ...given } });
  }
  const outputs = Object.fromEntries(
    Object.entries(job.outputs ?? {}).map(([name, text]) => [name, fill(text, context)]),
  );
  return { ...run, outputs, summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8') };
}

/**
 * Runs a workflow's `run:` steps as written, each job in a new folder and with only the variables that it names.
 * `host` has `folder`, `apiUrl`, `repository`, `token`, `checkout(workspace, options)`, `vars`, and `secrets` by
 * environment. With `only`, other jobs are listed and not run.
 */
export async function runWorkflow(text, { name, event = {}, actor = 'alice', branch = 'main' }, host, only?) {
  const github = {
    event_name: name,
    event: { repository: { default_branch: 'main' }, ...event },
    actor,
    ref_name: branch,
    token: host.token,
    run_id: '1',
  };
  const needs = {};
  const runs = [];
  for (const [id, job] of Object.entries(parse(text).jobs)) {
    const before = [job.needs ?? []].flat().map((other) => needs[other].result);
    const context = { github, inputs: event.inputs ?? {}, needs };
    needs[id] = { result: 'skipped', outputs: {} };
    if (!holds(job.if, context, { failed: before.includes('failure'), skipped: before.includes('skipped') })) continue;
    const specs = job.strategy ? evaluate(bare(job.strategy.matrix.spec), context) : [undefined];
    for (const spec of specs) {
      const own = { ...context, matrix: { spec } };
      const run = only && id !== only ? { name: fill(job.name, own), ok: true } : await runJob(job, own, host);
      needs[id] = { result: run.ok && needs[id].result !== 'failure' ? 'success' : 'failure', outputs: run.outputs };
      runs.push(run);
    }
  }
  return runs;
}
