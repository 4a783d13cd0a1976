import type { WorkflowInput } from './matrix.ts';
import { checkout, expression, install, RUNS_ON, setUpNode, writepath } from './steps.ts';

const job = { 'runs-on': RUNS_ON, 'timeout-minutes': 20, permissions: { contents: 'read' } };

/** A plan's pull request is left out: the gate checks it, and its run would wait for someone to allow it. */
const pullRequest = { 'paths-ignore': ['plans/**'] };

export function validateWorkflow({ source }: WorkflowInput): object {
  const steps = [
    checkout(),
    ...install(source),
    { name: 'Check the settings and specs', run: writepath(source, 'validate') },
    { name: 'Check that the workflows match the specs', run: writepath(source, 'workflows --check') },
  ];
  return {
    name: 'writepath validate',
    on: { pull_request: pullRequest },
    permissions: {},
    jobs: { validate: { name: 'Validate', ...job, steps } },
  };
}

/** For writepath's own repository. */
export function testWorkflow(): object {
  const commands = [
    'npm ci',
    'npm run lint',
    'npm run typecheck',
    'npm run imports',
    'npm test',
    'npm run test:package',
  ];
  const steps = [checkout(), setUpNode(expression('matrix.node')), ...commands.map((run) => ({ run }))];
  const strategy = { 'fail-fast': false, matrix: { node: ['20', '24'] } };
  return {
    name: 'test',
    on: { push: { branches: ['main'], 'paths-ignore': ['plans/**'] }, pull_request: pullRequest },
    permissions: {},
    jobs: { test: { name: `Node ${expression('matrix.node')}`, strategy, ...job, steps } },
  };
}
