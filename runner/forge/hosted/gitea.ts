import type { Environment } from '../../model/environment.ts';
import type { Client } from '../client.ts';
import { Api, ForgeError, unless } from './api.ts';
import { type ApiPull, type ApiUser, type Dialect, hasWritePermission } from './dialect.ts';

interface GiteaPull extends ApiPull {
  merge_commit_sha: string | null;
}

const DETECTS_MERGES =
  'the repository detects manual merges, so Gitea names the merger after an e-mail address that anyone can set; ' +
  'turn off "Enable autodetect manual merge"';

export function gitea(client: Client, environment: Environment): Dialect {
  const api = new Api(client, environment, { parameter: 'limit', size: 50 });
  return {
    api,
    fileRoute: 'src/commit',
    async hosting() {
      const found = await api.request<{ private: boolean; autodetect_manual_merge?: boolean }>('GET ~');
      const isPublic = found.private !== true;
      if (found.autodetect_manual_merge === false) return { isPublic };
      const silent = 'this Gitea does not say whether the repository detects manual merges; upgrade it';
      return { isPublic, untrustworthy: found.autodetect_manual_merge ? DETECTS_MERGES : silent };
    },
    identity: () => api.request('GET /user'),
    async findPull(head, base) {
      // The list endpoint ignores a filter by head.
      const pull = await api.request<ApiPull>('GET ~/pulls/{base}/{head}', { base, head }).catch(unless(404));
      // A token that cannot see the repository gets the same 404, and that must not read as "no pull request".
      if (!pull) await api.list('GET ~/pulls/pinned');
      return pull;
    },
    complete: async (pull) => pull,
    // `ref` changes once the branch is deleted.
    branchOf: (pull) => pull.head.label,
    landing: async (pull, { commit }) => ((pull as GiteaPull).merge_commit_sha === commit ? 'own' : 'other'),
    // The API keeps edits to itself.
    wasEdited: async () => false,
    async events({ number, merged_at }) {
      // Without a page it is all there. Gitea drops code comments from a page after counting, so none shows the end.
      const events = await api.request<{ type: string }[]>('GET ~/issues/{number}/timeline', { number });
      const types = Array.isArray(events) ? events.map(({ type }) => type) : [];
      if (merged_at && !types.includes('merge_pull'))
        throw new ForgeError(`the timeline of pull request ${number} ends before its merge`);
      return { reopened: types.includes('reopen'), retitled: types.includes('change_title') };
    },
    async mayWrite(user) {
      // Only an administrator may ask about someone else. Anyone may list who can be assigned: the writers, and in an
      // organization also the teams that can read pull requests.
      const answer = await hasWritePermission(api, user).catch(unless(403, 404));
      return answer ?? (await api.list<ApiUser>('GET ~/assignees')).some(({ id }) => id === user.id);
    },
    issuesBy: ({ login }) => ({ created_by: login, type: 'issues' }),
  };
}
