import { FORGE_PERMISSIONS, groupsOf, matrixJob, specStep, type WorkflowInput } from './matrix.ts';
import { type Needs, needsOf } from './needs.ts';
import { isCommand, selectJob, UNROUTED } from './select.ts';
import {
  checkout,
  dispatch,
  expression,
  install,
  type Job,
  PLAN_WORKFLOW,
  type RunnerSource,
  writepath,
} from './steps.ts';

/** The sweep makes up for events that GitHub dropped. */
const SWEEP = '43 * * * *';

function applyJob(job: string, needs: Needs, source: RunnerSource): Job {
  const apply = specStep('apply', needs, writepath(source, 'apply "$WRITEPATH_SPEC" --only-new'));
  const replan = {
    if: "failure() && steps.apply.outcome == 'failure'",
    ...dispatch('Ask for a fresh plan', PLAN_WORKFLOW, 'matrix.spec'),
  };
  const routed = job !== UNROUTED;
  return {
    ...matrixJob('apply', job, expression('matrix.spec')),
    permissions: { ...(routed && { actions: 'write' }), ...FORGE_PERMISSIONS },
    steps: [checkout(), ...install(source), apply, ...(routed ? [replan] : [])],
  };
}

export function applyWorkflow(input: WorkflowInput): object {
  const { settings, source } = input;
  const groups = groupsOf('apply', input);
  const routes = new Map(groups.flatMap(({ job, specs }) => specs.map(({ name }) => [name, { job }])));
  const condition = [
    "github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'",
    "(github.event_name == 'push' && github.ref_name == github.event.repository.default_branch)",
    `(${isCommand(['/confirm-deletes'], settings)})`,
  ].join(' || ');
  return {
    name: 'writepath apply',
    on: {
      push: { 'branches-ignore': ['writepath/**'] },
      schedule: [{ cron: SWEEP }],
      workflow_dispatch: { inputs: { spec: { description: 'The spec to sweep. Empty: all.', type: 'string' } } },
      issue_comment: { types: ['created'] },
    },
    permissions: {},
    jobs: {
      select: selectJob(condition, routes, true),
      ...Object.fromEntries(groups.map(({ job, needs }) => [job, applyJob(job, needs, source)])),
      [UNROUTED]: applyJob(UNROUTED, needsOf('apply', [], settings), source),
    },
  };
}
