import type { Environment } from '../../model/environment.ts';
import { messageOf, OutageError } from '../../model/errors.ts';
import type { Client } from '../client.ts';

type Parameters = Record<string, unknown>;

const MAX_PAGES = 100;
const ERROR_FIELDS = ['message', 'error', 'errors', 'status', 'url', 'documentation_url'];
const MOVED = 'if the repository or the forge has moved, update the remote "origin" and `forge.apiUrl`';
const FIXES: Record<number, string> = {
  301: MOVED,
  307: MOVED,
  308: MOVED,
  401: 'set WRITEPATH_FORGE_TOKEN or GITHUB_TOKEN to a valid token',
  403: 'let the token write pull requests and issues',
  404: 'check the remote "origin" and `forge.apiUrl`, and that the forge token is set and can see the repository and its issues',
  410: 'turn on issues for the repository',
  429: 'try again once the rate limit has passed',
};

export class ForgeError extends OutageError {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super('forge', message, FIXES[status ?? 0]);
  }
}

/** For `.catch`: takes these statuses as "none", and throws anything else. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ForgeError && error.status && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** Requests about one repository. Every failure is a `ForgeError`. */
export class Api {
  constructor(
    readonly client: Client,
    readonly environment: Environment,
    readonly paging: { parameter: string; size: number },
  ) {}

  get baseUrl(): string {
    return this.client.octokit.request.endpoint.DEFAULTS.baseUrl;
  }

  /** `route` is a method and a path template; `~` stands for the repository's path. */
  async request<T>(route: string, parameters: Parameters = {}): Promise<T> {
    return (await this.#send(route, parameters)).data as T;
  }

  graphql<T>(query: string, variables: Parameters = {}): Promise<T> {
    return this.#guarded('POST /graphql', async () => json(await this.client.octokit.graphql<T>(query, variables)));
  }

  /**
   * Every page. Counts pages itself: Gitea leaves out the `Link` header on some lists and ignores `page` on others,
   * and a link could lead the token to another host. `field` holds the list where the answer wraps it.
   */
  async list<T extends object>(route: string, parameters: Parameters = {}, field?: string): Promise<T[]> {
    const { parameter, size } = this.paging;
    const items = new Map<unknown, T>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const { data: body, headers } = await this.#send(route, { ...parameters, [parameter]: size, page });
      const data = field ? (body as Parameters)[field] : body;
      if (!Array.isArray(data)) throw new ForgeError(`the forge's answer to ${route} is not a list`);
      const before = items.size;
      for (const item of data as T[]) items.set('id' in item ? item.id : JSON.stringify(item), item);
      const promised = String(headers.link).includes('rel="next"') || Number(headers['x-total-count']) > items.size;
      if (items.size === before || (!promised && data.length !== size)) return [...items.values()];
    }
    throw new ForgeError(`the forge's answer to ${route} has more than ${MAX_PAGES} pages`);
  }

  #send(route: string, parameters: Parameters): Promise<{ data: unknown; headers: Parameters }> {
    const { octokit, owner, repo } = this.client;
    return this.#guarded(route.replace('~', `/repos/${owner}/${repo}`), async () => {
      const scope = route.includes('~') ? { owner, repo } : {};
      const response = await octokit.request(route.replace('~', '/repos/{owner}/{repo}'), { ...scope, ...parameters });
      return { data: json(response.data), headers: response.headers };
    });
  }

  async #guarded<T>(route: string, send: () => Promise<T>): Promise<T> {
    try {
      return await send();
    } catch (error) {
      const status = (error as { response?: { status?: number } }).response?.status;
      const reason = this.environment.redact(messageOf(error)).replace(/\s+/g, ' ').slice(0, 300);
      // GitHub answers 403 to a rate limit too, and may say so in its words alone.
      const meaning = status === 403 && /rate limit/i.test(reason) ? 429 : status;
      throw new ForgeError(`${route} failed${status ? ` with ${status}` : ''}: ${reason}`, meaning);
    }
  }
}

/** Octokit hands on a proxy's sign-in page, its error under status 200, or JSON that was cut off, as an answer. */
function json<T>(data: T): T {
  if (typeof data !== 'object' || data === null) throw new Error('the answer is not JSON');
  if (!Array.isArray(data) && Object.keys(data).every((key) => ERROR_FIELDS.includes(key)))
    throw new Error(`the answer holds no data: ${JSON.stringify(data)}`);
  return data;
}
