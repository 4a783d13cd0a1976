import { SETTINGS_FILE } from '../../model/settings.ts';
import { isProvidedByActions, type Needs } from './needs.ts';

export const RUNNER_ARCHIVE = '.github/writepath/runner.tgz';
export const PLAN_WORKFLOW = 'writepath-plan.yml';
export const APPLY_WORKFLOW = 'writepath-apply.yml';

/** `checkout`: the repository is writepath's own. `archive`: it holds a copy of the command that set it up. */
export type RunnerSource = 'checkout' | 'archive';

export type Step = Record<string, unknown>;
export type Job = Record<string, unknown>;

/** Pinned by commit. The version becomes a comment. */
export const ACTIONS = {
  checkout: { uses: 'actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1', version: 'v7.0.1' },
  node: { uses: 'actions/setup-node@820762786026740c76f36085b0efc47a31fe5020', version: 'v7.0.0' },
} as const;

export const RUNS_ON = 'ubuntu-24.04';

/** An expression for Actions to evaluate. */
export function expression(source: string): string {
  return `\${{ ${source} }}`;
}

export function checkout(options: Record<string, unknown> = {}): Step {
  return { uses: ACTIONS.checkout.uses, with: { 'persist-credentials': false, ...options } };
}

export function setUpNode(version: string): Step {
  return { uses: ACTIONS.node.uses, with: { 'node-version': version, 'package-manager-cache': false } };
}

const RUNNERS: Record<RunnerSource, { install: string; entry: string }> = {
  checkout: { install: 'npm ci --ignore-scripts && npm run build', entry: 'dist/writepath.mjs' },
  archive: {
    install: `tar -xzf ${RUNNER_ARCHIVE} -C "$RUNNER_TEMP"`,
    entry: '"$RUNNER_TEMP/writepath/writepath.mjs"',
  },
};

export function install(source: RunnerSource): Step[] {
  return [setUpNode('24'), { name: 'Install writepath', run: RUNNERS[source].install }];
}

/** With `exec`, since a cancelled run signals only the step's own process. */
export function writepath(source: RunnerSource, command: string): string {
  return `exec node ${RUNNERS[source].entry} ${command}`;
}

export function envOf({ secrets, variables }: Needs): Record<string, string> {
  const from = (context: string, names: string[]): [string, string][] =>
    names.filter((name) => !isProvidedByActions(name)).map((name) => [name, expression(`${context}.${name}`)]);
  return Object.fromEntries([
    ['GITHUB_TOKEN', expression('github.token')],
    ...from('secrets', secrets),
    ...from('vars', variables),
  ]);
}

export const NOT_SET_UP = `This repository has no ${SETTINGS_FILE} yet, so there is nothing to do. Run: writepath init`;

/** Starts another workflow, once for each spec that the expression lists. A dispatch works with the job's own token. */
export function dispatch(name: string, file: string, specs: string): Step {
  return {
    name,
    shell: 'node {0}',
    env: { GITHUB_TOKEN: expression('github.token'), WRITEPATH_SPECS: expression(specs) },
    run: `const { env } = process;
(async () => {
  for (const spec of env.WRITEPATH_SPECS.split(' ')) {
    const answer = await fetch(\`\${env.GITHUB_API_URL}/repos/\${env.GITHUB_REPOSITORY}/actions/workflows/${file}/dispatches\`, {
      method: 'POST',
      headers: { authorization: \`Bearer \${env.GITHUB_TOKEN}\`, 'content-type': 'application/json' },
      body: JSON.stringify({ ref: env.GITHUB_REF_NAME, inputs: { spec } }),
    });
    if (!answer.ok) throw new Error(\`GitHub answered \${answer.status}\`);
  }
})();
`,
  };
}
