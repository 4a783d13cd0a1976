import type { Client } from '../forge/client.ts';
import { LEDGER_BRANCHES } from '../model/layout.ts';
import type { Approver } from '../model/settings.ts';
import { json, quoted } from './steps.ts';

/** The commands that protect a Gitea repository's branches. They take a repository admin's token. */

function protect({ octokit, owner, repo }: Client, rule: object): string {
  const url = `${octokit.request.endpoint.DEFAULTS.baseUrl}/repos/${owner}/${repo}/branch_protections`;
  const headers = `-H "Authorization: token $GITEA_ADMIN_TOKEN" -H 'Content-Type: application/json'`;
  return `curl -fsS -o /dev/null ${headers} -d ${json(rule)} ${quoted(url)}`;
}

export function protectLedgers(client: Client): string {
  return protect(client, { rule_name: `${LEDGER_BRANCHES}**`, enable_push: true });
}

/** Only approvers merge, so the bot's token cannot change a spec. */
export function protectDefaultBranch(client: Client, branch: string, approvers: readonly Approver[]): string {
  const logins = approvers.map(({ login }) => login);
  return protect(client, {
    rule_name: branch,
    enable_push: false,
    enable_merge_whitelist: true,
    merge_whitelist_usernames: logins,
  });
}
