import type { Client } from '../../forge/client.ts';
import { PROBE_BRANCH } from '../../model/layout.ts';
import type { Role, Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { environmentOf, isProvidedByActions, needsOf } from '../../render/workflows/needs.ts';
import * as gh from '../github-commands.ts';
import { asked } from './api.ts';
import { orOk, problem, unchecked, type Verdict } from './finding.ts';

const AS_ADMIN = "run doctor with a repository admin's token";

async function rulesFor({ octokit, owner, repo }: Client, branch: string) {
  const rules = await asked(octokit.paginate(octokit.rest.repos.getBranchRules, { owner, repo, branch }));
  return typeof rules === 'string' ? undefined : rules;
}

/** The probe tries a rewind. A deletion cannot be tried without harm, so the rules are read. */
export async function checkLedgerDeletion(client: Client): Promise<Verdict[]> {
  const rules = await rulesFor(client, PROBE_BRANCH);
  if (!rules) return [unchecked('cannot read the rulesets', AS_ADMIN)];
  if (rules.some(({ type }) => type === 'deletion')) return [];
  return [problem('no ruleset keeps a ledger branch from being deleted', gh.PROTECT_LEDGERS)];
}

export async function checkDefaultBranch(client: Client, branch: string): Promise<Verdict[]> {
  const rules = await rulesFor(client, branch);
  if (!rules) return [unchecked('cannot read the rulesets', AS_ADMIN)];
  if (rules.some((rule) => rule.type === 'pull_request' && rule.parameters?.require_code_owner_review)) return [];
  return [problem(`no ruleset asks for a code owner's review on ${branch}`, gh.PROTECT_DEFAULT_BRANCH)];
}

/** GitHub keeps these names in upper case. */
async function namesAt({ octokit, owner, repo }: Client, path: string): Promise<Set<string> | undefined> {
  const found = await asked(octokit.paginate<{ name: string }>(`GET /repos/{owner}/{repo}/${path}`, { owner, repo }));
  return typeof found === 'string' ? undefined : new Set(found.map(({ name }) => name.toUpperCase()));
}

async function checkReach({ octokit, owner, repo }: Client, role: Role, branch: string): Promise<Verdict[]> {
  const name = environmentOf(role);
  const address = { owner, repo, environment_name: name };
  const create = gh.createEnvironment(role, branch).join(' && ');
  const environment = await asked(octokit.rest.repos.getEnvironment(address));
  if (environment === 'hidden') return [unchecked(`cannot read the environment ${name}`, AS_ADMIN)];
  if (environment === 'absent') return [problem(`there is no environment ${name}`, create)];
  // "Protected branches only" would let in the ledgers, to which the planner can push.
  if (!environment.data.deployment_branch_policy?.custom_branch_policies) {
    return [problem(`the environment ${name} is not limited to ${branch} by name`, create)];
  }
  const policies = await asked(
    octokit.paginate<{ name?: string; type?: string }>(
      'GET /repos/{owner}/{repo}/environments/{environment_name}/deployment-branch-policies',
      address,
    ),
  );
  if (typeof policies === 'string') return [unchecked(`cannot read the branches of the environment ${name}`, AS_ADMIN)];
  if (policies.length === 0) return [problem(`no branch may use the environment ${name}`, create)];
  const others = policies.filter((policy) => policy.name !== branch || policy.type === 'tag');
  return others.map((other) =>
    problem(`${other.name} may use the environment ${name}`, `remove all but the branch ${branch} from it`),
  );
}

export async function checkEnvironments(
  client: Client,
  branch: string,
  settings: Settings,
  specs: readonly Spec[],
): Promise<Verdict[]> {
  const verdicts = [...(await checkReach(client, 'plan', branch)), ...(await checkReach(client, 'apply', branch))];
  const list = async (kind: string) => {
    const [own, inherited] = [
      await namesAt(client, `actions/${kind}`),
      await namesAt(client, `actions/organization-${kind}`),
    ];
    return own && new Set([...own, ...(inherited ?? [])]);
  };
  const shared = { secrets: await list('secrets'), variables: await list('variables') };
  if (!shared.secrets || !shared.variables)
    return [...verdicts, unchecked('cannot list the secrets and variables', AS_ADMIN)];

  const needs = { plan: needsOf('plan', specs, settings), apply: needsOf('apply', specs, settings) };
  const writeOnly = needs.apply.secrets.filter((name) => !needs.plan.secrets.includes(name));
  for (const name of writeOnly.filter((name) => shared.secrets?.has(name.toUpperCase()))) {
    verdicts.push(
      problem(
        `every branch can read the secret ${name}`,
        'delete it from the repository and the organization, and rotate it',
      ),
    );
  }
  for (const role of ['plan', 'apply'] as const) {
    for (const kind of ['secrets', 'variables'] as const) {
      const held = await namesAt(client, `environments/${environmentOf(role)}/${kind}`);
      const has = (name: string) =>
        isProvidedByActions(name) || held?.has(name.toUpperCase()) || shared[kind]?.has(name.toUpperCase());
      for (const name of needs[role][kind].filter((name) => !has(name))) {
        verdicts.push(
          problem(
            `the ${role} job lacks ${name}`,
            kind === 'secrets' ? gh.setSecret(role, name) : gh.setVariable(name),
          ),
        );
      }
      if (role !== 'plan' || kind !== 'secrets') continue;
      for (const name of writeOnly.filter((name) => held?.has(name.toUpperCase()))) {
        verdicts.push(
          problem(`the plan job's environment holds ${name}`, `gh secret delete ${name} --env ${environmentOf(role)}`),
        );
      }
    }
  }
  return orOk(verdicts, `only ${branch} can use the two environments, and each holds what its jobs need`);
}

export async function checkPullRequestsAllowed({ octokit, owner, repo }: Client): Promise<Verdict[]> {
  const answer = await asked(
    octokit.rest.actions.getGithubActionsDefaultWorkflowPermissionsRepository({ owner, repo }),
  );
  if (typeof answer === 'string') return [unchecked('cannot read whether workflows may open pull requests', AS_ADMIN)];
  return answer.data.can_approve_pull_request_reviews
    ? []
    : [problem('workflows may not open pull requests', gh.ALLOW_PULL_REQUESTS)];
}
