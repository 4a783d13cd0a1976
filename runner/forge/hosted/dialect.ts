import type { Account, Hosting, Merge } from '../../model/forge.ts';
import type { Api } from './api.ts';

/** The fields that GitHub and Gitea share in their answers. */
export interface ApiUser {
  login: string;
  id: number;
  type?: string;
}

export interface ApiPull {
  number: number;
  html_url: string;
  state: string;
  title: string;
  body: string | null;
  user: ApiUser | null;
  head: { ref: string; label: string; sha: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
  merged_at: string | null;
  merged_by?: ApiUser | null;
}

export interface ApiPost {
  id: number;
  user: ApiUser | null;
  body?: string | null;
  created_at: string;
  updated_at: string;
}

export interface Landed {
  commit: string;
  parents: readonly string[];
}

/** What GitHub and Gitea do differently. */
export interface Dialect {
  api: Api;
  /** The part of a file's address between the repository and the commit. */
  fileRoute: string;
  hosting(): Promise<Hosting>;
  /** The account that the token acts as. */
  identity(): Promise<ApiUser>;
  /** The first pull request ever opened from this branch of this repository. A later one never replaces it. */
  findPull(branch: string, base: string): Promise<ApiPull | undefined>;
  /** The same, with `merged_by`. */
  complete(pull: ApiPull): Promise<ApiPull>;
  branchOf(pull: ApiPull): string;
  /** Asked only about a merged pull request. */
  landing(pull: ApiPull, landed: Landed): Promise<Merge['landing']>;
  wasEdited(pull: ApiPull): Promise<boolean>;
  events(pull: ApiPull): Promise<{ reopened: boolean; retitled: boolean }>;
  mayWrite(user: ApiUser): Promise<boolean>;
  /** The query for the issues that an account opened. */
  issuesBy(user: ApiUser): Record<string, string>;
}

/** Gitea marks no account as a bot, but gives its built-in ones negative ids. A deleted account is nobody. */
export function accountOf(user: ApiUser | null): Account {
  if (!user) return { login: 'ghost', bot: false };
  return { login: user.login, id: user.id, bot: user.type === 'Bot' || user.id < 0 };
}

/** The id is compared because a login can pass to someone else. */
export async function hasWritePermission(api: Api, { login, id }: ApiUser): Promise<boolean> {
  const route = 'GET ~/collaborators/{username}/permission';
  const found = await api.request<{ permission: string; user: ApiUser | null }>(route, { username: login });
  return found.user?.id === id && ['write', 'admin', 'owner'].includes(found.permission);
}
