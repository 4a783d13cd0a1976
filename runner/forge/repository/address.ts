import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Environment } from '../../model/environment.ts';
import { InputError } from '../../model/errors.ts';
import type { GitConfig } from './git.ts';

const TOKEN_VARIABLES = ['WRITEPATH_FORGE_TOKEN', 'GITHUB_TOKEN'];

export function forgeToken(environment: Environment): string | undefined {
  const secret = TOKEN_VARIABLES.find((name) => environment.has(name));
  return secret && environment.secret({ secret });
}

/** Any of git's ways to write a remote, as a URL. Credentials in it are concealed and dropped. */
export function parseRemote(remote: string, root: string, environment: Environment): URL {
  const [, host, path] = /^((?:[^/@]+@)?(?:\[[^\]/]+\]|[^/:]+)):(?!\/\/)\/?(.*)$/.exec(remote) ?? [];
  const text = host ? `ssh://${host}/${path}` : remote;
  if (!text.includes('://')) return pathToFileURL(resolve(root, text));
  if (!URL.canParse(text)) {
    throw new InputError({ message: 'the remote "origin" is not a valid address', fix: 'run `git remote set-url`' });
  }
  const url = new URL(text);
  // A token alone stands in the user's place.
  if (isHttp(url)) environment.conceal(decode(url.password || url.username));
  url.username = '';
  url.password = '';
  return url;
}

export function repositoryName(url: URL): string {
  // Forges ignore case, so two clones of one repository can differ in it.
  const name = url.protocol === 'file:' ? realPath(url) : `${url.hostname}${decode(url.pathname)}`.toLowerCase();
  return name.replace(/\/?(\.git)?\/?$/, '');
}

function realPath(url: URL): string {
  const path = fileURLToPath(url);
  return existsSync(path) ? realpathSync(path) : path;
}

export function isHttp(url: URL): boolean {
  return url.protocol === 'https:' || url.protocol === 'http:';
}

/** Hands git the forge token for this origin alone. */
export function credentialsFor(url: URL, environment: Environment): GitConfig {
  const token = isHttp(url) && forgeToken(environment);
  if (!token) return [];
  const basic = Buffer.from(environment.conceal(`x-access-token:${token}`)).toString('base64');
  const scope = `http.${url.origin}/`;
  return [
    // The empty value drops a header that actions/checkout left; two would be refused.
    [`${scope}.extraHeader`, ''],
    [`${scope}.extraHeader`, `Authorization: Basic ${basic}`],
    // Git would send the header on to wherever a redirect leads.
    [`${scope}.followRedirects`, 'false'],
  ];
}
