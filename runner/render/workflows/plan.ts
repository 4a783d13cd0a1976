import type { Spec } from '../../model/spec.ts';
import { FORGE_PERMISSIONS, type Group, groupsOf, matrixJob, specStep, type WorkflowInput } from './matrix.ts';
import { environmentOf, needsOf } from './needs.ts';
import { isCommand, type Route, selectJob } from './select.ts';
import {
  APPLY_WORKFLOW,
  checkout,
  dispatch,
  envOf,
  expression,
  install,
  type Job,
  RUNS_ON,
  type RunnerSource,
  writepath,
} from './steps.ts';

/** Daily, and off the hour, when GitHub drops the most scheduled runs. */
const DEFAULT_SCHEDULE = '17 5 * * *';

const INPUTS = {
  spec: 'The spec to plan. Empty: all.',
  input: 'JSON for a spec that takes input.',
  'request-key': 'Sending the same key again gives the same plan.',
  reason: 'Why, for the reviewer.',
  lift: 'The id of a rejected plan. Lifts the rejection and plans nothing.',
};

function cronOf(spec: Spec): string {
  return spec.document.schedule ?? DEFAULT_SCHEDULE;
}

function routeOf(spec: Spec, job: string): Route {
  const { tiers } = spec.document;
  const used = [tiers?.default, ...(tiers?.rules ?? []).map(({ tier }) => tier)];
  const unattended = used.includes('autonomous') || used.includes('notify');
  return { job, cron: cronOf(spec), ...(unattended && { unattended }) };
}

/** The input comes from the event's file, since the log shows a step's environment. */
function proposeScript(source: RunnerSource): string {
  return `node -e 'process.stdout.write(require(process.env.GITHUB_EVENT_PATH).inputs?.input ?? "")' > "$RUNNER_TEMP/input.json"
flags=(--only-new)
if [ -s "$RUNNER_TEMP/input.json" ]; then flags+=(--input "$RUNNER_TEMP/input.json"); fi
if [ -n "$WRITEPATH_REQUEST_KEY" ]; then flags+=("--request-key=$WRITEPATH_REQUEST_KEY"); fi
if [ -n "$WRITEPATH_REASON" ]; then flags+=("--reason=$WRITEPATH_REASON"); fi
if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then flags+=("--by=$GITHUB_ACTOR"); fi
${writepath(source, `propose "$WRITEPATH_SPEC" "\${flags[@]}"`)}`;
}

function proposeJob({ job, needs, history }: Group, source: RunnerSource): Job {
  // A newer run cancels the one that waits in its group. That loses nothing, unless it carries a request.
  const concurrency = `${expression('matrix.spec')}-${expression("inputs.input && github.run_id || 'evidence'")}`;
  const env = {
    WRITEPATH_REQUEST_KEY: expression('inputs.request-key'),
    WRITEPATH_REASON: expression('inputs.reason'),
  };
  return {
    ...matrixJob('plan', job, concurrency),
    permissions: { ...FORGE_PERMISSIONS },
    steps: [
      checkout(history ? { 'fetch-depth': 0 } : {}),
      ...install(source),
      specStep('plan', needs, proposeScript(source), env),
    ],
  };
}

function liftJob({ settings, source }: WorkflowInput): Job {
  const env = { ...envOf(needsOf('plan', [], settings)), WRITEPATH_PLAN: expression('inputs.lift') };
  return {
    name: 'Lift a rejection',
    if: 'inputs.lift',
    environment: environmentOf('plan'),
    'runs-on': RUNS_ON,
    'timeout-minutes': 10,
    permissions: { ...FORGE_PERMISSIONS },
    steps: [checkout(), ...install(source), { name: 'Lift', env, run: writepath(source, 'lift -- "$WRITEPATH_PLAN"') }],
  };
}

/** A job of its own, so that the planner gets no power over workflows. */
function startApplyJob(groups: readonly Group[]): Job {
  // A run that apply started does not start apply, or a plan that is always refused would loop.
  const condition = "!cancelled() && needs.select.outputs.unattended && github.actor != 'github-actions[bot]'";
  return {
    name: 'Apply what was queued',
    needs: ['select', ...groups.map(({ job }) => job)],
    if: expression(condition),
    'runs-on': RUNS_ON,
    'timeout-minutes': 10,
    permissions: { actions: 'write' },
    steps: [dispatch('Start the apply workflow', APPLY_WORKFLOW, 'needs.select.outputs.unattended')],
  };
}

export function planWorkflow(input: WorkflowInput): object {
  const groups = groupsOf('plan', input);
  const routes = new Map(groups.flatMap(({ job, specs }) => specs.map((spec) => [spec.name, routeOf(spec, job)])));
  const crons = [...new Set(input.specs.map(cronOf))].sort();
  const inputs = Object.entries(INPUTS).map(([name, description]) => [name, { description, type: 'string' }]);
  const condition = `github.event_name != 'issue_comment' || (${isCommand(['/drop', '/replan'], input.settings)})`;
  return {
    name: 'writepath plan',
    on: {
      ...(crons.length > 0 && { schedule: crons.map((cron) => ({ cron })) }),
      workflow_dispatch: { inputs: Object.fromEntries(inputs) },
      issue_comment: { types: ['created'] },
    },
    permissions: {},
    jobs: {
      select: selectJob(condition, routes, false),
      ...Object.fromEntries(groups.map((group) => [group.job, proposeJob(group, input.source)])),
      lift: liftJob(input),
      ...([...routes.values()].some(({ unattended }) => unattended) && { 'start-apply': startApplyJob(groups) }),
    },
  };
}
