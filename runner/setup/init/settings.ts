import { basename } from 'node:path';
import { stringify } from 'yaml';
import { openDialect } from '../../forge/hosted/index.ts';
import type { Git } from '../../forge/repository/git.ts';
import { InputError } from '../../model/errors.ts';
import type { Repository } from '../../model/repository.ts';
import type { Approver, Settings } from '../../model/settings.ts';
import { lookUp, parseApprover } from './approvers.ts';
import { homeOf } from './home.ts';
import { ensureKey } from './keys.ts';
import { configured, ensureSigner } from './signer.ts';

type ForgeType = Settings['forge']['type'];

const FORGE_TYPES: readonly ForgeType[] = ['github', 'gitea', 'git'];

export interface Choices {
  forge?: string;
  apiUrl?: string;
  approver?: string[];
  sshKey?: string;
}

/** What each part of `init` works with. */
export interface Workshop {
  repository: Repository;
  git: Git;
  /** Undefined while the repository has no remote "origin". */
  origin: URL | undefined;
  /** Where the secret keys go. */
  keyFolder: string;
  ask: ((question: string) => Promise<string>) | undefined;
  /** What has been done, for the report. */
  did: string[];
}

async function answer({ ask }: Workshop, question: string, suggestion = ''): Promise<string> {
  return (await ask?.(suggestion ? `${question} [${suggestion}] ` : `${question} `))?.trim() || suggestion;
}

async function chooseForge(workshop: Workshop, { forge, apiUrl }: Choices): Promise<Settings['forge']> {
  const { origin } = workshop;
  const hosted = origin !== undefined && origin.protocol !== 'file:';
  const likely = origin && /(^|\.)(github|ghe)\.com$/.test(origin.hostname) ? 'github' : 'git';
  const name =
    forge ?? (hosted ? await answer(workshop, 'Where are plans approved: github, gitea or git?', likely) : 'git');
  const type = FORGE_TYPES.find((type) => type === name);
  if (type) return apiUrl ? { type, apiUrl } : { type };
  throw new InputError({
    message: `there is no forge ${JSON.stringify(name)}`,
    fix: `use one of: ${FORGE_TYPES.join(', ')}`,
  });
}

async function hostedApprovers(workshop: Workshop, forge: Settings['forge'], choices: Choices): Promise<Approver[]> {
  const named =
    choices.approver ?? (await answer(workshop, 'Who may approve (logins)?')).split(/[\s,]+/).filter(Boolean);
  if (named.length === 0)
    throw new InputError({ message: 'nobody is named to approve plans', fix: 'add --approver LOGIN' });
  const api = async () => (await openDialect(forge, workshop.repository, workshop.git.environment)).api;
  return Promise.all(named.map(parseApprover).map(async (one) => (one.id ? one : lookUp(await api(), one.login))));
}

/** The name by which the person at this clone appears on the ledger. */
export async function likelyLogin(git: Git): Promise<string> {
  const name = (await configured(git, 'user.email'))?.split('@')[0] ?? git.environment.variables.USER;
  return (name || basename(homeOf(git.environment))).replace(/[^\w.-]+/g, '-').replace(/^\W+/, '') || 'approver';
}

async function gitApprover(workshop: Workshop, { approver = [], sshKey }: Choices): Promise<Approver> {
  const { git, keyFolder, did } = workshop;
  if (approver.length > 1) {
    const fix = 'name yourself, then add the others with their `sshKey` to writepath.yaml';
    throw new InputError({ message: 'on plain git, init sets up one approver', fix });
  }
  const { login } = parseApprover(
    approver[0] ?? (await answer(workshop, 'Your name on the ledger?', await likelyLogin(git))),
  );
  return { login, sshKey: await ensureSigner(git, sshKey, keyFolder, did) };
}

export async function newSettings(workshop: Workshop, choices: Choices): Promise<Settings> {
  const forge = await chooseForge(workshop, choices);
  const approvers =
    forge.type === 'git' ? [await gitApprover(workshop, choices)] : await hostedApprovers(workshop, forge, choices);
  const keys = {
    plan: [await ensureKey(workshop.keyFolder, 'plan')],
    apply: [await ensureKey(workshop.keyFolder, 'apply')],
  };
  workshop.did.push(`Put the secret keys in ${workshop.keyFolder}, outside the repository.`);
  return { version: 1, forge, keys, approvers };
}

export function settingsText(settings: Settings): string {
  return `# Whom writepath trusts. The keys here are public halves.\n${stringify(settings, { lineWidth: 0 })}`;
}
