import { LEDGER_BRANCHES } from '../model/layout.ts';
import type { Role } from '../model/settings.ts';
import { environmentOf } from '../render/workflows/needs.ts';
import { json, quoted } from './steps.ts';

/** The `gh` commands that set a repository up. `gh` fills in the braces from the clone that it runs in. */

const REPOSITORY = 'repos/{owner}/{repo}';
const NO_REWRITES = [{ type: 'deletion' }, { type: 'non_fast_forward' }];
const ADMIN_ROLE = 5;

function api(method: 'PUT' | 'POST', path: string, body: object): string {
  return `echo ${json(body)} | gh api --silent -X ${method} ${quoted(`${REPOSITORY}/${path}`)} --input -`;
}

function ruleset(name: string, branches: string, rules: object[], more: object = {}): string {
  const conditions = { ref_name: { include: [branches], exclude: [] } };
  return api('POST', 'rulesets', { name, target: 'branch', enforcement: 'active', conditions, rules, ...more });
}

export function createEnvironment(role: Role, defaultBranch: string): string[] {
  const path = `environments/${environmentOf(role)}`;
  return [
    api('PUT', path, { deployment_branch_policy: { protected_branches: false, custom_branch_policies: true } }),
    api('POST', `${path}/deployment-branch-policies`, { name: defaultBranch, type: 'branch' }),
  ];
}

export function setKey(role: Role, file: string): string {
  return `gh secret set --env ${environmentOf(role)} --env-file ${quoted(file)}`;
}

export function setSecret(role: Role, name: string): string {
  return `gh secret set ${name} --env ${environmentOf(role)}`;
}

/** For the whole repository, so that both jobs resolve the same target. */
export function setVariable(name: string): string {
  return `gh variable set ${name}`;
}

export const ALLOW_PULL_REQUESTS = api('PUT', 'actions/permissions/workflow', {
  default_workflow_permissions: 'read',
  can_approve_pull_request_reviews: true,
});

export const PROTECT_LEDGERS = ruleset('writepath ledgers', `refs/heads/${LEDGER_BRANCHES}**`, NO_REWRITES);

const REVIEW = {
  required_approving_review_count: 0,
  require_code_owner_review: true,
  dismiss_stale_reviews_on_push: true,
  require_last_push_approval: false,
  required_review_thread_resolution: false,
};

/** Nobody can review their own pull request, so without the bypass a sole owner could never change a spec. */
export const PROTECT_DEFAULT_BRANCH = ruleset(
  'writepath default branch',
  '~DEFAULT_BRANCH',
  [...NO_REWRITES, { type: 'pull_request', parameters: REVIEW }],
  { bypass_actors: [{ actor_id: ADMIN_ROLE, actor_type: 'RepositoryRole', bypass_mode: 'pull_request' }] },
);
