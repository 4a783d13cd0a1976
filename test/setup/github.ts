import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { startGitHub } from '../support/github/index.ts';
import { operation } from '../support/github/openapi.ts';
import { newcomer } from './newcomer.ts';

const HOME = '/repos/{owner}/{repo}';
const ENVIRONMENT = `${HOME}/environments/{environment_name}`;

const listing = (field, names, more = {}) => ({
  total_count: names.length,
  [field]: names.map((name) => ({ name, ...more })),
});

/** The GitHub double with a repository's administration added, and a newcomer's clone of it. */
export async function onGitHub() {
  const double = await startGitHub();
  onTestFinished(() => double.stop());
  const { state } = double;
  const admin = { rulesets: [], environments: {}, secrets: [], variables: [], mayOpenPulls: false };
  const environment = ({ path }) => admin.environments[path.environment_name];
  const covers = ({ conditions }, branch) =>
    conditions.ref_name.include.includes(
      branch === 'main' ? '~DEFAULT_BRANCH' : `refs/heads/${branch.replace(/[^/]+$/, '**')}`,
    );
  Object.assign(double.handlers, {
    [`GET ${ENVIRONMENT}`]: (request) => ({ deployment_branch_policy: environment(request).policy }),
    [`GET ${ENVIRONMENT}/deployment-branch-policies`]: (request) =>
      listing('branch_policies', environment(request).branches, { type: 'branch' }),
    [`GET ${ENVIRONMENT}/secrets`]: (request) => listing('secrets', environment(request).secrets),
    [`GET ${ENVIRONMENT}/variables`]: () => listing('variables', []),
    [`GET ${HOME}/actions/secrets`]: () => listing('secrets', admin.secrets),
    [`GET ${HOME}/actions/variables`]: () => listing('variables', admin.variables),
    [`GET ${HOME}/actions/organization-secrets`]: () => listing('secrets', []),
    [`GET ${HOME}/actions/organization-variables`]: () => listing('variables', []),
    [`GET ${HOME}/actions/permissions/workflow`]: () => ({ can_approve_pull_request_reviews: admin.mayOpenPulls }),
  });

  const dispatches = [];
  double.intercept((request, next) => {
    const { path, body } = request;
    const [, name] = /\/environments\/([^/]+)/.exec(path) ?? [];
    if (name && !admin.environments[name]) return { status: 404, body: {} };
    // A rule's shape depends on its type, which the double's answers cannot follow.
    const [, branch] = /\/rules\/branches\/(.+)/.exec(path) ?? [];
    if (branch)
      return {
        status: 200,
        body: admin.rulesets.flatMap((one) => (covers(one, decodeURIComponent(branch)) ? one.rules : [])),
      };
    const [, prefix] = /\/git\/matching-refs\/(.+)/.exec(path) ?? [];
    if (prefix)
      return {
        status: 200,
        body: state
          .git('for-each-ref', '--format=%(refname)', `refs/${prefix}`)
          .split('\n')
          .filter(Boolean)
          .map((ref) => ({ ref })),
      };
    const [, file] = /\/actions\/workflows\/(.+)\/dispatches/.exec(path) ?? [];
    if (file)
      dispatches.push({ file, ...operation(`POST ${HOME}/actions/workflows/{workflow_id}/dispatches`).body(body) });
    // A workflow's own scripts pin no version.
    request.headers['x-github-api-version'] ??= '2026-03-10';
    return file ? { status: 200, body: {} } : next();
  });

  /** Does what a `gh` command that init printed would do. Bodies are checked against GitHub's description. */
  function gh(command) {
    const [, json, method, path] =
      /^echo '(.*)' \| gh api --silent -X (\w+) 'repos\/\{owner\}\/\{repo\}\/(.*)' --input -$/.exec(command) ?? [];
    const [, name] = /(?:environments\/|--env )([\w-]+)/.exec(command) ?? [];
    if (command.startsWith('gh variable set')) return admin.variables.push(command.split(' ')[3]);
    if (command.startsWith('gh secret set')) {
      return admin.environments[name].secrets.push(
        command.includes('--env-file') ? `${name.replace('-', '_').toUpperCase()}_KEY` : command.split(' ')[3],
      );
    }
    const body = JSON.parse(json);
    operation(`${method} ${HOME}/${name ? path.replace(name, '{environment_name}') : path}`).body(body);
    if (path === 'rulesets') admin.rulesets.push(body);
    else if (!name) admin.mayOpenPulls = body.can_approve_pull_request_reviews;
    else if (method === 'POST') admin.environments[name].branches.push(body.name);
    else admin.environments[name] = { policy: body.deployment_branch_policy, branches: [], secrets: [] };
  }

  const user = newcomer(pathToFileURL(state.remote).href);
  user.env.GITHUB_TOKEN = state.accounts.owner.token;
  return {
    double,
    state,
    admin,
    dispatches,
    gh,
    user,
    options: { forge: 'github', apiUrl: double.url, approver: ['alice'] },
  };
}
