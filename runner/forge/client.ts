import { Octokit } from '@octokit/rest';
import type { Environment } from '../model/environment.ts';
import { InputError } from '../model/errors.ts';
import type { Repository } from '../model/repository.ts';
import { SETTINGS_FILE, type Settings } from '../model/settings.ts';
import { forgeToken, isHttp } from './repository/address.ts';

export interface Client {
  octokit: Octokit;
  owner: string;
  repo: string;
}

/** Octokit sends none. Enterprise servers know this one too, and nothing here needs what the next one drops. */
const API_VERSION = '2022-11-28';
const TIMEOUT = 30_000;
const quiet = (): void => {};

/** Never retries, so nothing is posted twice. Errors are Octokit's own, with their `status`. */
export async function openClient(
  forge: Settings['forge'],
  repository: Repository,
  environment: Environment,
): Promise<Client> {
  const remote = await repository.url();
  const [, prefix = '', owner, repo] = /^(.*)\/([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(remote.pathname) ?? [];
  const baseUrl = forge.apiUrl?.replace(/\/+$/, '') ?? apiUrlOf(forge.type, remote, prefix);
  if (!owner || !repo || !baseUrl) {
    throw new InputError({
      file: SETTINGS_FILE,
      message: `the remote "origin" (${remote.href}) is not a repository on ${forge.type}`,
      fix: 'point "origin" at the forge, set `forge.apiUrl`, or set `forge.type: git`',
    });
  }
  const octokit = new Octokit({
    baseUrl,
    auth: forgeToken(environment),
    userAgent: 'writepath',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  octokit.hook.before('request', (options) => {
    if (forge.type === 'github') options.headers['x-github-api-version'] = API_VERSION;
    options.request = { ...options.request, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT) };
  });
  // To Octokit, a redirect that was not followed is a success.
  octokit.hook.after('request', (response) => {
    if (response.status >= 300) throw Object.assign(new Error('redirects are not followed'), { response });
  });
  return { octokit, owner, repo };
}

function apiUrlOf(type: Settings['forge']['type'], remote: URL, prefix: string): string | undefined {
  if (remote.protocol === 'file:') return undefined;
  // An SSH remote's port says nothing about the web server's.
  const site = isHttp(remote) ? remote.origin : `https://${remote.hostname.replace(/^ssh\.(?=github\.com$)/, '')}`;
  if (type === 'gitea') return `${site}${prefix}/api/v1`;
  return /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(site) ? site.replace('//', '//api.') : `${site}/api/v3`;
}
