import type { Environment } from '../../model/environment.ts';
import type { Merge } from '../../model/forge.ts';
import type { Client } from '../client.ts';
import { Api, unless } from './api.ts';
import { type ApiPull, type Dialect, hasWritePermission, type Landed } from './dialect.ts';

interface GitHubPull extends ApiPull {
  id: number;
  stack?: object | null;
}

interface GitCommit {
  message: string;
  committer: { name: string; email: string };
  verification: { verified: boolean };
}

/** An installation token, such as `GITHUB_TOKEN`, may ask this, but not `GET /user`. */
const VIEWER = 'query { viewer { login databaseId } }';
/** The REST API does not tell an edit from any other update. */
const LAST_EDIT = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { lastEditedAt } }
}`;

export function github(client: Client, environment: Environment): Dialect {
  const api = new Api(client, environment, { parameter: 'per_page', size: 100 });
  const { owner, repo } = client;
  return {
    api,
    fileRoute: 'blob',
    hosting: async () => ({ isPublic: (await api.request<{ private: boolean }>('GET ~')).private !== true }),
    async identity() {
      const { viewer } = await api.graphql<{ viewer: { login: string; databaseId: number } }>(VIEWER);
      return { login: viewer.login, id: viewer.databaseId };
    },
    async findPull(branch) {
      const query = { head: `${owner}:${branch}`, state: 'all', sort: 'created', direction: 'asc' };
      const pulls = await api.list<GitHubPull>('GET ~/pulls', query);
      // The filter also matches a fork that has the same owner.
      return pulls.find(({ head, base }) => head.ref === branch && head.repo?.id === base.repo.id);
    },
    complete: ({ number }) => api.request('GET ~/pulls/{number}', { number }),
    branchOf: (pull) => pull.head.ref,
    landing: (pull, landed) => landing(api, pull as GitHubPull, landed),
    async wasEdited({ number }) {
      type Answer = { repository: { pullRequest: { lastEditedAt: string | null } } };
      const { repository } = await api.graphql<Answer>(LAST_EDIT, { owner, repo, number });
      return repository.pullRequest.lastEditedAt !== null;
    },
    async events({ number }) {
      const events = await api.list<{ id: number; event: string }>('GET ~/issues/{number}/events', { number });
      const types = events.map(({ event }) => event);
      return { reopened: types.includes('reopened'), retitled: types.includes('renamed') };
    },
    mayWrite: async (user) => (await hasWritePermission(api, user).catch(unless(404))) ?? false,
    issuesBy: ({ login }) => ({ creator: login }),
  };
}

/** GitHub calls a pull request merged as soon as its head is reachable from the base, however it got there. */
async function landing(api: Api, pull: GitHubPull, { commit, parents }: Landed): Promise<Merge['landing']> {
  // The merge button always writes a new commit, also for a rebase. Merging a stack merges all that lie below.
  if (commit === pull.head.sha || pull.stack) return 'other';
  if (parents.length > 1) {
    if (parents.length > 2 || parents[1] !== pull.head.sha) return 'other';
    if (!(await madeByButton(api, pull, commit))) return 'other';
  }
  const associated = await api.list<GitHubPull>('GET ~/commits/{commit}/pulls', { commit });
  const merged = associated.filter(({ merged_at }) => merged_at);
  if (merged.length === 0) return 'unknown';
  return merged.every(({ number }) => number === pull.number) ? 'own' : 'other';
}

/** A merge that someone made in a clone and pushed is credited to the pull request too. */
async function madeByButton(api: Api, pull: GitHubPull, commit: string): Promise<boolean> {
  const { message, committer, verification } = await api.request<GitCommit>('GET ~/git/commits/{commit}', { commit });
  const named = /^Merge pull request #(\d+) /.exec(message)?.[1];
  if (named && Number(named) !== pull.number) return false;
  // An enterprise host has an address of its own, and signs only if it is set up to.
  if (/\/api\/v3$|\.ghe\.com$/.test(api.baseUrl)) return committer.name.startsWith('GitHub');
  return committer.email === 'noreply@github.com' && verification.verified;
}
