import { type GitHubState, OWNER, REPO, Refused } from './state.ts';

const HOME = '/repos/{owner}/{repo}';

/** Handlers by route. Each gets `{ as, path, query, body }` and gives only the fields that the double keeps. */
export function routes(state: GitHubState, site: () => string) {
  const user = (account) => account && { login: account.login, id: account.id, type: account.type };
  const named = (login) => Object.values(state.accounts).find((account) => account.login === login) ?? notFound();
  const post = ({ id, body, created_at, updated_at, ...rest }) => {
    return { id, body, created_at, updated_at, user: user(rest.user) };
  };
  const item = (found) => ({
    ...post(found),
    ...{ number: found.number, title: found.title, state: found.state },
    html_url: `${site()}/${OWNER}/${REPO}/${found.head ? 'pull' : 'issues'}/${found.number}`,
  });
  const issue = (found) => ({ ...item(found), ...(found.head && { pull_request: {} }) });
  // `merge_commit_sha` stays null, so that nothing can come to rely on it.
  const listed = ({ head, base, ...found }) => ({
    ...item({ head, ...found }),
    head: { ref: head.ref, label: `${OWNER}:${head.ref}`, sha: head.sha, repo: { id: head.fork ? 2 : 1 } },
    base: { ref: base.ref, sha: base.sha, repo: { id: 1 } },
    merged_at: found.mergedAt,
    stack: found.stack,
  });
  const pull = (found) => ({ ...listed(found), merged: found.mergedAt !== null, merged_by: user(found.mergedBy) });
  const inState = (wanted = 'open') => state.items.filter((found) => wanted === 'all' || found.state === wanted);
  const ordered = (items, { direction }) => (direction === 'asc' ? items : items.toReversed());

  return {
    'GET /user': ({ as }) => {
      if (state.accounts[as].type === 'Bot') throw new Refused(403, 'Resource not accessible by integration');
      return user(state.accounts[as]);
    },
    'GET /users/{username}': ({ path }) => user(named(path.username)),
    [`GET ${HOME}`]: () => ({ id: 1, name: REPO, private: state.isPrivate, default_branch: 'main' }),
    [`GET ${HOME}/collaborators/{username}/permission`]: ({ path }) => {
      const account = named(path.username);
      return { permission: account.permission, user: user(account) };
    },
    [`GET ${HOME}/pulls`]: ({ query }) => {
      // GitHub ignores a filter that does not name the owner.
      const matches = ({ head }) => head && (!query.head?.includes(':') || query.head === `${OWNER}:${head.ref}`);
      return ordered(inState(query.state).filter(matches), query).map(listed);
    },
    [`POST ${HOME}/pulls`]: ({ as, body }) => pull(state.openPull(as, body)),
    [`GET ${HOME}/pulls/{pull_number}`]: ({ path }) => pull(state.item(path.pull_number)),
    [`PATCH ${HOME}/pulls/{pull_number}`]: ({ path, body }) => pull(state.update(path.pull_number, body)),
    [`POST ${HOME}/pulls/{pull_number}/requested_reviewers`]: ({ path, body }) => {
      const found = state.item(path.pull_number);
      const able = Object.values(state.accounts).filter((one) => one.permission !== 'none' && one !== found.user);
      if (!body.reviewers.every((login) => able.some((one) => one.login === login))) {
        throw new Refused(422, 'Reviews may only be requested from collaborators');
      }
      found.reviewers.push(...body.reviewers);
      return listed(found);
    },
    [`GET ${HOME}/pulls/{pull_number}/reviews`]: ({ path }) =>
      state.item(path.pull_number).reviews.map((review) => ({ ...review, user: user(review.user) })),
    [`GET ${HOME}/commits/{commit_sha}/pulls`]: ({ path }) =>
      state.lagging ? [] : state.items.filter(({ commits }) => commits?.includes(path.commit_sha)).map(listed),
    [`GET ${HOME}/git/commits/{commit_sha}`]: ({ path: { commit_sha: sha } }) => {
      const [name, email, ...lines] = state.git('log', '-1', '--format=%cn%n%ce%n%B', sha).split('\n');
      const verification = { verified: state.signedByGitHub.has(sha) };
      return { sha, message: lines.join('\n'), committer: { name, email }, verification };
    },
    [`GET ${HOME}/issues`]: ({ query }) => {
      const found = inState(query.state).filter((one) => !query.creator || one.user.login === query.creator);
      return ordered(found, query).map(issue);
    },
    [`POST ${HOME}/issues`]: ({ as, body }) => issue(state.openIssue(as, body)),
    [`PATCH ${HOME}/issues/{issue_number}`]: ({ path, body }) => issue(state.update(path.issue_number, body)),
    [`GET ${HOME}/issues/{issue_number}/events`]: ({ path }) => state.item(path.issue_number).events,
    [`GET ${HOME}/issues/{issue_number}/comments`]: ({ path }) => state.item(path.issue_number).comments.map(post),
    [`POST ${HOME}/issues/{issue_number}/comments`]: ({ as, path, body }) =>
      post(state.comment(path.issue_number, as, body.body)),
    [`PATCH ${HOME}/issues/comments/{comment_id}`]: ({ path, body }) =>
      post(state.editComment(Number(path.comment_id), body.body)),
  };
}

/** The REST description does not cover GraphQL, so the double knows exactly two queries. */
export function graphql(state: GitHubState, as, { query, variables }) {
  if (/\{ viewer \{ login databaseId \} \}/.test(query)) {
    return { data: { viewer: { login: state.accounts[as].login, databaseId: state.accounts[as].id } } };
  }
  if (!/pullRequest\(number: \$number\) \{ lastEditedAt \}/.test(query)) throw new Error(`unknown query ${query}`);
  return { data: { repository: { pullRequest: { lastEditedAt: state.item(variables.number).lastEditedAt } } } };
}

function notFound(): never {
  throw new Refused(404, 'Not Found');
}
