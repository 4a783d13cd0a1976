import { existsSync } from 'node:fs';
import { openClient } from '../../forge/client.ts';
import { KEY_OF, type Role, type Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { isProvidedByActions, needsOf } from '../../render/workflows/needs.ts';
import { PLAN_WORKFLOW } from '../../render/workflows/steps.ts';
import * as gitea from '../gitea-commands.ts';
import * as github from '../github-commands.ts';
import { type ManualStep, quoted } from '../steps.ts';
import { keyFile } from './keys.ts';
import { currentBranch, isHooked, UPDATE_HOOK } from './origin.ts';
import type { Workshop } from './settings.ts';

const ROLES: readonly Role[] = ['plan', 'apply'];

export interface Progress {
  settings: Settings;
  specs: readonly Spec[];
  /** The set-up's files, while they are yet to be committed and pushed. */
  unpublished: string[];
}

/** Besides the signing key. */
function named(role: Role, { settings, specs }: Progress): { secrets: string[]; variables: string[] } {
  const { secrets, variables } = needsOf(role, specs, settings);
  const wanted = (name: string): boolean => name !== KEY_OF[role] && !isProvidedByActions(name);
  return { secrets: secrets.filter(wanted), variables: variables.filter(wanted) };
}

function hasKeys(folder: string): boolean {
  return ROLES.every((role) => existsSync(keyFile(folder, role)));
}

function publish({ unpublished }: Progress): ManualStep {
  const paths = unpublished.map(quoted).join(' ');
  const commands = [`git add ${paths}`, "git commit -m 'Set up writepath'", 'git push -u origin HEAD'];
  return { title: 'Put the set-up on the default branch.', commands: paths ? commands : [] };
}

function load({ keyFolder }: Workshop, progress: Progress, more: string[] = []): ManualStep {
  const names = new Set([...more, ...ROLES.flatMap((role) => Object.values(named(role, progress)).flat())]);
  const keys = hasKeys(keyFolder) ? [`eval "$(cat ${quoted(keyFolder)}/*.env)"`] : [];
  if (keys.length === 0) for (const role of ROLES) names.add(KEY_OF[role]);
  return {
    title: 'Load the keys into this shell. An agent gets plan.env alone.',
    commands: [...keys, ...[...names].map((name) => `export ${name}=…`)],
  };
}

async function onPlainGit(workshop: Workshop, progress: Progress): Promise<ManualStep[]> {
  const cycle = {
    title: 'Make the first write.',
    commands: ['writepath propose', 'writepath approve PLAN', 'writepath apply'],
  };
  if (!workshop.origin || (workshop.origin.protocol === 'file:' && progress.unpublished.length > 0)) {
    const title = workshop.origin
      ? 'Protect the ledgers in the remote, commit and push.'
      : 'Make a remote on this machine, commit and push. To use another, run `git remote add origin URL` first.';
    return [{ title, commands: ['writepath init --push'] }, load(workshop, progress), cycle];
  }
  const protect = {
    title: 'Block force pushes and deletion for writepath/ledger/* at the host. In a bare repository, run:',
    commands: (await isHooked(workshop.git, workshop.origin))
      ? []
      : [`(set -C; printf %s ${quoted(UPDATE_HOOK)} > hooks/update) && chmod +x hooks/update`],
  };
  return [publish(progress), protect, load(workshop, progress), cycle];
}

function onGitHub({ keyFolder }: Workshop, progress: Progress, branch: string): ManualStep[] {
  const secrets = ROLES.flatMap((role) => [
    hasKeys(keyFolder) ? github.setKey(role, keyFile(keyFolder, role)) : github.setSecret(role, KEY_OF[role]),
    ...named(role, progress).secrets.map((name) => github.setSecret(role, name)),
  ]);
  const variables = [...new Set(ROLES.flatMap((role) => named(role, progress).variables))].map(github.setVariable);
  return [
    {
      title: `Make two environments that only ${branch} can use.`,
      commands: ROLES.flatMap((role) => github.createEnvironment(role, branch)),
    },
    { title: 'Set the secrets and variables. gh asks for each value.', commands: [...secrets, ...variables] },
    { title: 'Let the plan workflow open pull requests.', commands: [github.ALLOW_PULL_REQUESTS] },
    publish(progress),
    {
      title: 'Protect the ledgers and the default branch.',
      commands: [github.PROTECT_LEDGERS, github.PROTECT_DEFAULT_BRANCH],
    },
    {
      title: 'Check the set-up, and open the first pull request.',
      commands: ['GITHUB_TOKEN="$(gh auth token)" writepath doctor', `gh workflow run ${PLAN_WORKFLOW}`],
    },
  ];
}

async function onGitea(workshop: Workshop, progress: Progress, branch: string): Promise<ManualStep[]> {
  const { forge, approvers } = progress.settings;
  const client = await openClient(forge, workshop.repository, workshop.git.environment);
  return [
    publish(progress),
    {
      title: "Protect the ledgers and the default branch, with an admin's token in GITEA_ADMIN_TOKEN.",
      commands: [gitea.protectLedgers(client), gitea.protectDefaultBranch(client, branch, approvers)],
    },
    load(workshop, progress, ['WRITEPATH_FORGE_TOKEN']),
    {
      title: 'With the token of a bot account that has write access, check the set-up and open the first pull request.',
      commands: ['writepath doctor', 'writepath propose'],
    },
    { title: 'Merge it, and apply. Later, run both commands from cron.', commands: ['writepath apply'] },
  ];
}

/** What is left for a person to do, in order. */
export async function remainingSteps(workshop: Workshop, progress: Progress): Promise<ManualStep[]> {
  const branch = (await workshop.repository.knownTips())?.defaultBranch ?? (await currentBranch(workshop.git));
  const steps = await { git: onPlainGit, github: onGitHub, gitea: onGitea }[progress.settings.forge.type](
    workshop,
    progress,
    branch,
  );
  return steps.filter(({ commands }) => commands.length > 0);
}
