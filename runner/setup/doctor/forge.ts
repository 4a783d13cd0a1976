import { type Client, openClient } from '../../forge/client.ts';
import { REFUSALS } from '../../model/refusal.ts';
import { SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import type { Run } from '../../stages/run.ts';
import { codeOwnerRules, codeOwnersPlaces } from '../code-owners.ts';
import * as gitea from '../gitea-commands.ts';
import { PROTECT_LEDGERS } from '../github-commands.ts';
import { lookUp } from '../init/approvers.ts';
import { asked } from './api.ts';
import { examine, type Finding, ok, orOk, problem, unchecked, type Verdict } from './finding.ts';
import { checkDefaultBranch, checkEnvironments, checkLedgerDeletion, checkPullRequestsAllowed } from './github.ts';

async function checkHosting({ forge, settings }: Run, client: Client | undefined): Promise<Verdict[]> {
  const { isPublic, untrustworthy } = await forge.hosting();
  const verdicts = client && settings.forge.type === 'github' ? await checkPullRequestsAllowed(client) : [];
  if (isPublic && !settings.public)
    verdicts.push(problem('the repository is public', REFUSALS['public-repository'].next));
  if (untrustworthy) verdicts.push(problem(untrustworthy, "change that in the repository's settings"));
  return orOk(verdicts, 'the remote answers');
}

async function checkApprovers({ approvers }: Settings, client: Client | undefined): Promise<Verdict[]> {
  if (approvers.length === 0)
    return [problem('nobody can approve a plan', `list someone under approvers in ${SETTINGS_FILE}`)];
  const verdicts: Verdict[] = [];
  for (const { login, id } of approvers) {
    const actual = client ? (await lookUp(client, login)).id : id;
    if (actual === id) continue;
    verdicts.push(
      problem(
        `${login} has the id ${actual}, not ${id}`,
        `find out which of the two is meant, and correct ${SETTINGS_FILE}`,
      ),
    );
  }
  return orOk(verdicts, `${approvers.map(({ login }) => login).join(', ')} may approve`);
}

async function checkLedgers({ remote, settings }: Run, client: Client | undefined): Promise<Verdict[]> {
  if (settings.unprotected) {
    return [
      unchecked(
        'the settings say `unprotected: true`',
        'protect writepath/ledger/** at the host, and remove the setting',
      ),
    ];
  }
  const onGitHub = client && settings.forge.type === 'github';
  if (await remote.repository.refusesRewind(remote.tips)) {
    return orOk(onGitHub ? await checkLedgerDeletion(client) : [], 'the remote refuses to rewind a ledger');
  }
  const fix = onGitHub
    ? PROTECT_LEDGERS
    : client
      ? gitea.protectLedgers(client)
      : 'run `writepath init`, which says how to protect them';
  return [problem('the remote lets a ledger branch be rewound', fix)];
}

async function checkCodeOwners({ remote, settings }: Run): Promise<Verdict[]> {
  const places = codeOwnersPlaces(settings);
  const files = await Promise.all(places.map((path) => remote.repository.read(`${remote.tips.main}:${path}`)));
  if (/^(\*|\/?\*\*)\s+\S*@/m.test(files.find(Boolean)?.toString() ?? '')) return [];
  return [
    problem(
      'no code owner covers all files outside plans/',
      `put these lines in ${places[0]}: ${codeOwnerRules(settings).join(' ; ')}`,
    ),
  ];
}

async function checkBranch(run: Run, client: Client | undefined): Promise<Verdict[]> {
  const branch = run.remote.tips.defaultBranch;
  if (!client) {
    return [
      unchecked(
        `plain git cannot say who may push to ${branch}`,
        'give planners a login that can push to writepath/* alone',
      ),
    ];
  }
  if (run.settings.forge.type === 'github') {
    const verdicts = [...(await checkDefaultBranch(client, branch)), ...(await checkCodeOwners(run))];
    return orOk(verdicts, `changes to ${branch} outside plans/ need a code owner's review`);
  }
  const answer = await asked(client.octokit.rest.repos.getBranch({ owner: client.owner, repo: client.repo, branch }));
  if (typeof answer === 'string')
    return [unchecked(`cannot read the branch ${branch}`, 'give the token read access to the repository')];
  const { protected: guarded, user_can_push: pushes, user_can_merge: merges }: Record<string, unknown> = answer.data;
  if (!guarded)
    return [problem(`${branch} is not protected`, gitea.protectDefaultBranch(client, branch, run.settings.approvers))];
  if (!pushes && !merges) return [ok(`this token can neither push to ${branch} nor merge into it`)];
  return [problem(`this token can change ${branch}`, "use a bot's token, and let only approvers push and merge")];
}

export async function checkForge(run: Run, specs: readonly Spec[]): Promise<Finding[]> {
  const { settings, remote, environment } = run;
  const client =
    settings.forge.type === 'git' ? undefined : await openClient(settings.forge, remote.repository, environment);
  const environments = () =>
    client && settings.forge.type === 'github'
      ? checkEnvironments(client, remote.tips.defaultBranch, settings, specs)
      : [];
  return [
    ...(await examine('forge', () => checkHosting(run, client))),
    ...(await examine('approvers', () => checkApprovers(settings, client))),
    ...(await examine('ledger-protection', () => checkLedgers(run, client))),
    ...(await examine('branch-protection', () => checkBranch(run, client))),
    ...(await examine('environments', environments)),
  ];
}
