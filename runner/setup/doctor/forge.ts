import type { Api } from '../../forge/hosted/api.ts';
import { openDialect } from '../../forge/hosted/index.ts';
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

async function checkHosting({ forge, settings }: Run, api: Api | undefined): Promise<Verdict[]> {
  const { isPublic, untrustworthy } = await forge.hosting();
  const verdicts = api && settings.forge.type === 'github' ? await checkPullRequestsAllowed(api) : [];
  if (isPublic && !settings.public)
    verdicts.push(problem('the repository is public', REFUSALS['public-repository'].next));
  if (untrustworthy) verdicts.push(problem(untrustworthy, "change that in the repository's settings"));
  return orOk(verdicts, 'the remote answers');
}

async function checkApprovers({ approvers }: Settings, api: Api | undefined): Promise<Verdict[]> {
  if (approvers.length === 0)
    return [problem('nobody can approve a plan', `list someone under approvers in ${SETTINGS_FILE}`)];
  const verdicts: Verdict[] = [];
  for (const { login, id } of approvers) {
    const actual = api ? (await lookUp(api, login)).id : id;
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

async function checkLedgers({ remote, settings }: Run, api: Api | undefined): Promise<Verdict[]> {
  if (settings.unprotected) {
    return [
      unchecked(
        'the settings say `unprotected: true`',
        'protect writepath/ledger/** at the host, and remove the setting',
      ),
    ];
  }
  const onGitHub = api && settings.forge.type === 'github';
  if (await remote.repository.refusesRewind(remote.tips)) {
    return orOk(onGitHub ? await checkLedgerDeletion(api) : [], 'the remote refuses to rewind a ledger');
  }
  const fix = onGitHub
    ? PROTECT_LEDGERS
    : api
      ? gitea.protectLedgers(api.client)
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

async function checkBranch(run: Run, api: Api | undefined): Promise<Verdict[]> {
  const branch = run.remote.tips.defaultBranch;
  if (!api) {
    return [
      unchecked(
        `plain git cannot say who may push to ${branch}`,
        'give planners a login that can push to writepath/* alone',
      ),
    ];
  }
  if (run.settings.forge.type === 'github') {
    const verdicts = [...(await checkDefaultBranch(api, branch)), ...(await checkCodeOwners(run))];
    return orOk(verdicts, `changes to ${branch} outside plans/ need a code owner's review`);
  }
  const answer = await asked(api.request<Record<string, unknown>>('GET ~/branches/{branch}', { branch }));
  if (typeof answer === 'string')
    return [unchecked(`cannot read the branch ${branch}`, 'give the token read access to the repository')];
  const { protected: guarded, user_can_push: pushes, user_can_merge: merges } = answer;
  if (!guarded)
    return [
      problem(`${branch} is not protected`, gitea.protectDefaultBranch(api.client, branch, run.settings.approvers)),
    ];
  if (!pushes && !merges) return [ok(`this token can neither push to ${branch} nor merge into it`)];
  return [problem(`this token can change ${branch}`, "use a bot's token, and let only approvers push and merge")];
}

export async function checkForge(run: Run, specs: readonly Spec[]): Promise<Finding[]> {
  const { settings, remote, environment } = run;
  const api =
    settings.forge.type === 'git' ? undefined : (await openDialect(settings.forge, remote.repository, environment)).api;
  const environments = () =>
    api && settings.forge.type === 'github' ? checkEnvironments(api, remote.tips.defaultBranch, settings, specs) : [];
  return [
    ...(await examine('forge', () => checkHosting(run, api))),
    ...(await examine('approvers', () => checkApprovers(settings, api))),
    ...(await examine('ledger-protection', () => checkLedgers(run, api))),
    ...(await examine('branch-protection', () => checkBranch(run, api))),
    ...(await examine('environments', environments)),
  ];
}
