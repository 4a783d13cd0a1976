import type { Api } from '../../forge/hosted/api.ts';
import { PROBE_BRANCH } from '../../model/layout.ts';
import type { Role, Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { environmentOf, isProvidedByActions, needsOf } from '../../render/workflows/needs.ts';
import * as gh from '../github-commands.ts';
import { asked } from './api.ts';
import { orOk, problem, unchecked, type Verdict } from './finding.ts';

const AS_ADMIN = "run doctor with a repository admin's token";

interface Rule {
  type: string;
  parameters?: { require_code_owner_review?: boolean };
}

async function rulesFor(api: Api, branch: string): Promise<Rule[] | undefined> {
  const rules = await asked(api.list<Rule>('GET ~/rules/branches/{branch}', { branch }));
  return typeof rules === 'string' ? undefined : rules;
}

/** The probe tries a rewind. A deletion cannot be tried without harm, so the rules are read. */
export async function checkLedgerDeletion(api: Api): Promise<Verdict[]> {
  const rules = await rulesFor(api, PROBE_BRANCH);
  if (!rules) return [unchecked('cannot read the rulesets', AS_ADMIN)];
  if (rules.some(({ type }) => type === 'deletion')) return [];
  return [problem('no ruleset keeps a ledger branch from being deleted', gh.PROTECT_LEDGERS)];
}

export async function checkDefaultBranch(api: Api, branch: string): Promise<Verdict[]> {
  const rules = await rulesFor(api, branch);
  if (!rules) return [unchecked('cannot read the rulesets', AS_ADMIN)];
  if (rules.some((rule) => rule.type === 'pull_request' && rule.parameters?.require_code_owner_review)) return [];
  return [problem(`no ruleset asks for a code owner's review on ${branch}`, gh.PROTECT_DEFAULT_BRANCH)];
}

/** The names under all of these paths, which GitHub keeps in upper case. Undefined if one list is hidden. */
async function namesAt(api: Api, paths: string[], kind: 'secrets' | 'variables'): Promise<Set<string> | undefined> {
  const names = new Set<string>();
  for (const path of paths) {
    const found = await asked(api.list<{ name: string }>(`GET ~/${path}${kind}`, {}, kind));
    // An environment that does not exist holds nothing. Any other 404 stands for a token that may not look.
    if (found === 'absent' && path.startsWith('environments/')) continue;
    if (typeof found === 'string') return undefined;
    for (const { name } of found) names.add(name.toUpperCase());
  }
  return names;
}

async function checkReach(api: Api, role: Role, branch: string): Promise<Verdict[]> {
  type Environment = { deployment_branch_policy?: { custom_branch_policies: boolean } | null };
  const name = environmentOf(role);
  const create = gh.createEnvironment(role, branch).join(' && ');
  const environment = await asked(api.request<Environment>('GET ~/environments/{name}', { name }));
  if (environment === 'hidden') return [unchecked(`cannot read the environment ${name}`, AS_ADMIN)];
  if (environment === 'absent') return [problem(`there is no environment ${name}`, create)];
  // "Protected branches only" would let in the ledgers, to which the planner can push.
  if (!environment.deployment_branch_policy?.custom_branch_policies) {
    return [problem(`the environment ${name} is not limited to ${branch} by name`, create)];
  }
  const route = 'GET ~/environments/{name}/deployment-branch-policies';
  const policies = await asked(api.list<{ name?: string; type?: string }>(route, { name }, 'branch_policies'));
  if (typeof policies === 'string') return [unchecked(`cannot read the branches of the environment ${name}`, AS_ADMIN)];
  if (policies.length === 0) return [problem(`no branch may use the environment ${name}`, create)];
  const others = policies.filter((policy) => policy.name !== branch || policy.type === 'tag');
  return others.map((other) =>
    problem(`${other.name} may use the environment ${name}`, `remove all but the branch ${branch} from it`),
  );
}

export async function checkEnvironments(
  api: Api,
  branch: string,
  settings: Settings,
  specs: readonly Spec[],
): Promise<Verdict[]> {
  const verdicts = [...(await checkReach(api, 'plan', branch)), ...(await checkReach(api, 'apply', branch))];
  const { owner } = await api.request<{ owner: { type: string } }>('GET ~');
  const places = owner.type === 'User' ? ['actions/'] : ['actions/', 'actions/organization-'];
  const shared = { secrets: await namesAt(api, places, 'secrets'), variables: await namesAt(api, places, 'variables') };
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
      const held = await namesAt(api, [`environments/${environmentOf(role)}/`], kind);
      if (!held) {
        verdicts.push(unchecked(`cannot list the ${kind} of the environment ${environmentOf(role)}`, AS_ADMIN));
        continue;
      }
      const has = (name: string) =>
        isProvidedByActions(name) || held.has(name.toUpperCase()) || shared[kind]?.has(name.toUpperCase());
      for (const name of needs[role][kind].filter((name) => !has(name))) {
        verdicts.push(
          problem(
            `the ${role} job lacks ${name}`,
            kind === 'secrets' ? gh.setSecret(role, name) : gh.setVariable(name),
          ),
        );
      }
      if (role !== 'plan' || kind !== 'secrets') continue;
      for (const name of writeOnly.filter((name) => held.has(name.toUpperCase()))) {
        verdicts.push(
          problem(`the plan job's environment holds ${name}`, `gh secret delete ${name} --env ${environmentOf(role)}`),
        );
      }
    }
  }
  return orOk(verdicts, `only ${branch} can use the two environments, and each holds what its jobs need`);
}

export async function checkPullRequestsAllowed(api: Api): Promise<Verdict[]> {
  const route = 'GET ~/actions/permissions/workflow';
  const answer = await asked(api.request<{ can_approve_pull_request_reviews: boolean }>(route));
  if (typeof answer === 'string') return [unchecked('cannot read whether workflows may open pull requests', AS_ADMIN)];
  return answer.can_approve_pull_request_reviews
    ? []
    : [problem('workflows may not open pull requests', gh.ALLOW_PULL_REQUESTS)];
}
