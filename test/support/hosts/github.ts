import { pathToFileURL } from 'node:url';
import { type GitHubDouble, startGitHub } from '../github/index.ts';
import type { ServerHost } from '../host.ts';

export async function gitHubHost(): Promise<ServerHost & { double: GitHubDouble }> {
  const double = await startGitHub();
  const { state } = double;
  const { alice, bob, bot } = state.accounts;
  const remote = pathToFileURL(state.remote).href;
  const pulls = () => {
    state.sync();
    return state.items.filter(({ head }) => head);
  };
  const pull = (branch) => pulls().findLast(({ head }) => head.ref === branch && !head.fork);

  return {
    double,
    remote,
    ownerRemote: remote,
    runner: bot.login,
    settings: {
      forge: { type: 'github', apiUrl: double.url },
      approvers: [alice, bob].map(({ login, id }) => ({ login, id })),
    },
    env: { GITHUB_TOKEN: bot.token },
    push: async (files, branch) => state.clone.push(files, branch),
    async merge(branch, { as = 'alice', method = 'merge', confirmDeletes } = {}) {
      const { number } = pull(branch);
      if (confirmDeletes !== undefined) state.comment(number, as, `/confirm-deletes ${confirmDeletes}`);
      return state.merge(number, as, method);
    },
    // GitHub credits the merge to whoever pushed, here an approver.
    pushDirectly: async (branch) => state.pushDirectly(branch, 'alice', 'merge'),
    review: async (branch, as) => void state.review(pull(branch).number, as),
    requestChanges: async (branch, as) => void state.review(pull(branch).number, as, 'CHANGES_REQUESTED'),
    async dismissReviews(branch) {
      const { number, reviews } = pull(branch);
      for (const { id } of reviews) state.dismiss(number, id);
    },
    close: async (branch) => void state.update(pull(branch).number, { state: 'closed' }),
    reopen: async (branch) => void state.update(pull(branch).number, { state: 'open' }),
    editDescription: async (branch, body) => void state.update(pull(branch).number, { body }),
    comment: async (branch, as, body) => state.comment(pull(branch).number, as, body).id,
    editComment: async (id, body) => void state.editComment(id, body),
    openPull: async (head, as) => void state.openPull(as, { head, title: 'Another pull request' }),
    openIssue: async (as, title, body) => void state.openIssue(as, { title, body }),
    deleteBranch: async (branch) => void state.git('branch', '-D', branch),
    removeAccess: async (as) => state.removeAccess(as),
    async makePublic() {
      state.isPrivate = false;
    },
    reviewers: async (branch) => pull(branch).reviewers,
    pulls: async () =>
      pulls().map(({ head, title, body, ...rest }) => {
        return { branch: head.ref, state: rest.mergedAt ? 'merged' : rest.state, title, body };
      }),
    comments: async (branch) => pull(branch).comments.map(({ user, body }) => ({ author: user.login, body })),
    issues: async () =>
      state.items
        .filter(({ head }) => !head)
        .map(({ user, title, body, ...rest }) => ({ author: user.login, title, body, open: rest.state === 'open' })),
    stop: double.stop,
  };
}
