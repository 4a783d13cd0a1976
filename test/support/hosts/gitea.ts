import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Gitea } from '../../live/servers/gitea.ts';
import { Clone } from '../clone.ts';
import { scratchFolder } from '../git.ts';
import type { ServerHost } from '../host.ts';

/** A new repository on a running Gitea. `api` calls routes under that repository. */
export async function giteaHost(gitea: Gitea): Promise<ServerHost & { api(as, method, path, body?) }> {
  const { path: home, remote, remoteAs } = await gitea.createRepository();
  const folder = scratchFolder();
  const clone = new Clone(folder, remoteAs('owner'));
  const api = (as, method, path, body?) => gitea.api(as, method, home + path, body);
  const byNumber = async (path) => (await api('owner', 'GET', path)).sort((a, b) => a.number - b.number);
  const pulls = () => byNumber('/pulls?state=all&limit=50');
  const pull = async (branch) => (await pulls()).findLast(({ head }) => head.label === branch);
  const onPull = async (branch, as, method, path, body?) =>
    api(as, method, path.replace('#', (await pull(branch)).number), body);
  const submit = (event) => (branch, as) => onPull(branch, as, 'POST', '/pulls/#/reviews', { event, body: 'Seen' });
  const edit = (branch, change) => onPull(branch, 'alice', 'PATCH', '/pulls/#', change);
  const comment = async (branch, as, body) => (await onPull(branch, as, 'POST', '/issues/#/comments', { body })).id;

  return {
    api,
    remote,
    ownerRemote: remoteAs('owner'),
    runner: 'bot',
    settings: {
      forge: { type: 'gitea' },
      approvers: ['alice', 'bob'].map((login) => ({ login, id: gitea.users[login].id })),
    },
    env: { WRITEPATH_FORGE_TOKEN: gitea.users.bot.token },
    async push(files, branch = 'main') {
      const commit = clone.push(files, branch);
      // Gitea takes in a push in the background.
      await until(async () => !(await api('owner', 'GET', '')).empty);
      const open = await pull(branch);
      if (open?.state === 'open')
        await until(async () => clone.git('ls-remote', 'origin', `refs/pull/${open.number}/head`).startsWith(commit));
      return commit;
    },
    async merge(branch, { as = 'alice', method = 'merge', confirmDeletes } = {}) {
      if (confirmDeletes !== undefined) await comment(branch, as, `/confirm-deletes ${confirmDeletes}`);
      // It answers 405 until it has checked for conflicts.
      await until(() =>
        onPull(branch, as, 'POST', '/pulls/#/merge', { Do: method }).then(
          () => true,
          (error) => (error.status === 405 && /try again/i.test(error.message) ? false : Promise.reject(error)),
        ),
      );
      return (await pull(branch)).merge_commit_sha;
    },
    pushDirectly: async (branch) => clone.land(branch, 'merge'),
    review: submit('APPROVED'),
    requestChanges: submit('REQUEST_CHANGES'),
    async dismissReviews(branch) {
      for (const { id, state } of await onPull(branch, 'owner', 'GET', '/pulls/#/reviews')) {
        if (state !== 'APPROVED') continue;
        await onPull(branch, 'owner', 'POST', `/pulls/#/reviews/${id}/dismissals`, { message: 'Withdrawn' });
      }
    },
    close: (branch) => edit(branch, { state: 'closed' }),
    reopen: (branch) => edit(branch, { state: 'open' }),
    editDescription: (branch, body) => edit(branch, { body }),
    comment,
    async editComment(id, body) {
      // Its times are whole seconds.
      await sleep(1100);
      await api('owner', 'PATCH', `/issues/comments/${id}`, { body });
    },
    openPull: (head, as) => api(as, 'POST', '/pulls', { head, base: 'main', title: 'Another pull request' }),
    openIssue: (as, title, body) => api(as, 'POST', '/issues', { title, body }),
    deleteBranch: (branch) => api('owner', 'DELETE', `/branches/${branch}`),
    removeAccess: (as) => api('owner', 'DELETE', `/collaborators/${as}`),
    makePublic: () => api('owner', 'PATCH', '', { private: false }),
    reviewers: async (branch) => (await pull(branch)).requested_reviewers.map(({ login }) => login),
    pulls: async () =>
      (await pulls()).map(({ head, merged, state, title, body }) => {
        return { branch: head.label, state: merged ? 'merged' : state, title, body };
      }),
    comments: async (branch) =>
      (await onPull(branch, 'owner', 'GET', '/issues/#/comments')).map(({ user, body }) => ({
        author: user.login,
        body,
      })),
    issues: async () =>
      (await byNumber('/issues?type=issues&state=all&limit=50')).map(({ user, title, body, state }) => {
        return { author: user.login, title, body, open: state === 'open' };
      }),
    stop: async () => rmSync(folder, { recursive: true, force: true }),
  };
}

async function until(condition) {
  for (let attempt = 0; !(await condition()); attempt++) {
    if (attempt === 600) throw new Error('Gitea did not catch up');
    await sleep(100);
  }
}
