import { compareText } from '../../model/order.ts';
import { KEY_OF, type Role, type Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { environmentOf, type Needs, needsOf } from './needs.ts';
import { envOf, expression, type Job, RUNS_ON, type RunnerSource, type Step } from './steps.ts';

/** All that the workflows are generated from. */
export interface WorkflowInput {
  specs: readonly Spec[];
  /** Undefined before the repository is set up. */
  settings: Settings | undefined;
  source: RunnerSource;
}

/** Specs that need exactly the same, and so can share a matrix. */
export interface Group {
  job: string;
  specs: Spec[];
  needs: Needs;
  /** The evidence includes git activity, for which a shallow clone is an incomplete read. */
  history: boolean;
}

const MATRIX_LIMIT = 256;

export const FORGE_PERMISSIONS = { contents: 'write', issues: 'write', 'pull-requests': 'write' } as const;

/**
 * One matrix over all specs would have to look secrets up by a computed name, and GitHub then hands the runner
 * every secret. So each group gets a job that names its own.
 */
export function groupsOf(role: Role, { specs, settings }: WorkflowInput): Group[] {
  const groups: Group[] = [];
  const filling = new Map<string, Group>();
  for (const spec of specs.toSorted((a, b) => compareText(a.name, b.name))) {
    const needs = needsOf(role, [spec], settings);
    const history =
      role === 'plan' &&
      Object.values(spec.document.evidence).some((source) => source.type === 'git' || 'maxAge' in source);
    const kind = JSON.stringify([needs, history]);
    let group = filling.get(kind);
    if (!group || group.specs.length === MATRIX_LIMIT) {
      group = { job: `${role}-${groups.length + 1}`, specs: [], needs, history };
      filling.set(kind, group);
      groups.push(group);
    }
    group.specs.push(spec);
  }
  return groups;
}

/** A job that runs once for each spec that `select` gives it. */
export function matrixJob(role: Role, job: string, concurrency: string): Job {
  const selected = `fromJSON(needs.select.outputs.jobs).${job}`;
  return {
    name: `${role} ${expression('matrix.spec')}`,
    needs: 'select',
    if: `needs.select.outputs.jobs && ${selected}`,
    strategy: { 'fail-fast': false, matrix: { spec: expression(selected) } },
    concurrency: { group: `writepath-${role}-${concurrency}`, 'cancel-in-progress': false },
    environment: environmentOf(role),
    'runs-on': RUNS_ON,
    'timeout-minutes': 120,
  };
}

/** Runs the script for the job's spec. A missing key passes only while there is no ledger: later it is a fault. */
export function specStep(role: Role, needs: Needs, script: string, more: Record<string, string> = {}): Step {
  const key = KEY_OF[role];
  return {
    id: role,
    name: role === 'plan' ? 'Propose' : 'Apply',
    env: {
      ...envOf(needs),
      WRITEPATH_SPEC: expression('matrix.spec'),
      WRITEPATH_USED: expression('needs.select.outputs.used'),
      ...more,
    },
    run: `if [ -z "$${key}" ] && [ "$WRITEPATH_USED" = false ]; then
  echo '::notice::${key} is not set yet, so there is nothing to do. Run: writepath init'
  exit 0
fi
${script}
`,
  };
}
