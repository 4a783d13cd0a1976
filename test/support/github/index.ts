import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { scratchFolder } from '../git.ts';
import { operation } from './openapi.ts';
import { graphql, routes } from './routes.ts';
import { GitHubState, OWNER, REPO, Refused } from './state.ts';

export type GitHubDouble = Awaited<ReturnType<typeof startGitHub>>;

/**
 * Starts a stand-in for GitHub's API on loopback. `state` holds the repository and does what people do.
 * A request or an answer that GitHub's published description does not allow makes `stop` throw.
 */
export async function startGitHub() {
  const folder = scratchFolder();
  const state = new GitHubState(folder);
  const handlers = routes(state, () => url);
  const requests = [];
  const violations = [];
  let interceptor = null;

  function answer({ method, path, query, headers, body }) {
    const [as] = Object.entries(state.accounts).find(([, { token }]) => headers.authorization?.endsWith(token)) ?? [];
    if (!as) throw headers.authorization ? new Refused(401, 'Bad credentials') : new Refused(404, 'Not Found');
    if (path === '/graphql') return { status: 200, body: graphql(state, as, body) };
    if (!headers['x-github-api-version']) throw new Error('no API version is pinned');
    const [route, parameters] = match(Object.keys(handlers), `${method} ${path}`);
    if (parameters.repo && `${parameters.owner}/${parameters.repo}` !== `${OWNER}/${REPO}`) {
      throw new Refused(404, 'Not Found');
    }
    const checks = operation(route);
    const request = { as, path: parameters, query: checks.query({ ...query }), body: checks.body(body) };
    if (route.includes('pulls')) state.sync();
    const result = handlers[route](request);
    if (!Array.isArray(result)) return { status: checks.status, body: checks.answer(result) };
    const { page = 1, per_page = 30 } = request.query;
    const size = Math.min(per_page, 100);
    const next = `<${url}${path}?${new URLSearchParams({ ...query, page: page + 1 })}>; rel="next"`;
    const items = checks.answer(result.slice((page - 1) * size, page * size));
    return { status: checks.status, body: items, headers: result.length > page * size ? { link: next } : {} };
  }

  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, url);
    const { method, headers } = incoming;
    const body = JSON.parse((await text(incoming)) || 'null');
    const request = { method, path, query: Object.fromEntries(searchParams), headers, body };
    requests.push(request);
    let result = null;
    try {
      result = interceptor ? interceptor(request, () => answer(request)) : answer(request);
    } catch (error) {
      if (!(error instanceof Refused)) violations.push(`${method} ${path}: ${error.message}`);
      result = { status: error.status ?? 500, body: { message: error.message } };
    }
    if (!result) return incoming.socket.destroy();
    response.writeHead(result.status, { 'content-type': 'application/json', ...result.headers });
    response.end(typeof result.body === 'string' ? result.body : JSON.stringify(result.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    state,
    /** Every request so far: `{ method, path, query, headers, body }`. */
    requests,
    /** By route, as GitHub's description spells it. A test may add more. */
    handlers,
    /** `(request, next)` gives `{ status, body, headers }`, or nothing to drop the connection. */
    intercept(handler = null) {
      interceptor = handler;
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
      rmSync(folder, { recursive: true, force: true });
      if (violations.length > 0) throw new Error(`not as GitHub describes its API:\n${violations.join('\n')}`);
    },
  };
}

function match(known, line) {
  for (const route of known) {
    const found = new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(line);
    const decoded = Object.entries(found?.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    if (found) return [route, Object.fromEntries(decoded)];
  }
  throw new Error('the double has no such route');
}
