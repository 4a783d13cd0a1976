import { type Data, isMap } from '../../runner/model/data.ts';
import { InputError, messageOf, ValueError } from '../../runner/model/errors.ts';
import { JsonLimitError } from '../../runner/model/exact-json.ts';
import { compile, compileCondition, type Scope } from '../../runner/model/expression.ts';
import type { Client } from './client.ts';
import { fetchReply, refusedRead } from './fetch.ts';
import { type Page, type Pager, pagerFor } from './paging.ts';
import { answerScope, isSuccess, jsonOf } from './reply.ts';
import type { Request } from './request.ts';
import type { QueryConfig } from './schema.ts';
import { scalarText } from './template.ts';
import type { Reply } from './transport.ts';

/** Such an answer says nothing about the record, whatever the spec makes of it. */
function isObstacle({ status }: Reply): boolean {
  return status >= 500 || [401, 403, 429].includes(status);
}

/** One of the spec's reading requests: how to ask for a page, and what its answer holds. */
export class Query {
  readonly label: string;
  readonly pager: Pager;
  readonly #fill: (scope: Scope) => Request;
  readonly #missing: ((scope: Scope) => boolean) | undefined;
  readonly #success: (scope: Scope) => boolean;
  readonly #select: (scope: Scope) => Data | undefined;
  readonly #total: ((scope: Scope) => Data | undefined) | undefined;

  constructor(
    readonly client: Client,
    readonly config: QueryConfig,
  ) {
    ({ label: this.label, fill: this.#fill } = client.prepare(config));
    this.pager = pagerFor(config.paging ?? (config.item === undefined ? undefined : { type: 'none' }));
    this.#missing = config.missing === undefined ? undefined : compileCondition(config.missing);
    this.#success = compileCondition(config.success ?? 'true');
    this.#select = compile(config.item ?? config.items ?? 'body');
    this.#total = config.paging?.total === undefined ? undefined : compile(config.paging.total);
  }

  firstRequest(names: Scope): Request {
    try {
      return this.pager.first(this.#fill({ ...this.client.scope, ...names }));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw new InputError({ message: `cannot build ${this.label}: ${error.message}`, fix: error.fix });
    }
  }

  /** Undefined where the answer says that there is no such record. */
  async page(request: Request, names: Scope, mayStart?: () => boolean): Promise<Page | undefined> {
    const reply = await fetchReply(this.client, this.label, request, mayStart);
    const answer = isSuccess(reply) ? answerScope(reply, this.#json(reply)) : answerScope(reply);
    const scope = { ...this.client.scope, ...names, ...answer };
    return this.interpreting(() => {
      if (!isObstacle(reply) && this.#missing?.(scope)) return undefined;
      if (!isSuccess(reply) || !this.#success(scope)) throw refusedRead(this.client, this.label, reply);
      return { request, reply, scope, items: this.#items(scope), total: this.#totalOf(scope, reply) };
    }, answer.body);
  }

  /** Applied once the pages have been counted, since paging goes by what the server sent. */
  kept(items: Data[], names: Scope): Data[] {
    if (this.config.where === undefined) return items;
    const holds = compileCondition(this.config.where);
    return this.interpreting(() => items.filter((item) => holds({ ...this.client.scope, ...names, item })));
  }

  /** An answer that the spec's expressions cannot make sense of is an outage, never an empty list. */
  interpreting<T>(interpret: () => T, body?: Data): T {
    try {
      return interpret();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const said = isMap(body) ? scalarText(body.error ?? body.message) : undefined;
      const quote = said ? `; it says${this.client.quote(said) || ' more'}` : '';
      throw this.client.outage(`${this.label}: ${error.message}${quote}`, error.fix);
    }
  }

  #json(reply: Reply): Data {
    try {
      return jsonOf(reply);
    } catch (error) {
      if (error instanceof JsonLimitError) {
        throw this.client.outage(`the answer to ${this.label} ${error.message}`, 'ask for less, or for smaller pages');
      }
      throw this.client.outage(
        `${this.label} answered with something other than whole JSON${this.client.quote(messageOf(error))}`,
        'check `baseUrl` and the path; a sign-in page answers like this',
      );
    }
  }

  #items(scope: Scope): Data[] {
    const selected = this.#select(scope);
    if (this.config.item !== undefined) return selected === undefined ? [] : [selected];
    if (Array.isArray(selected)) return selected;
    const source = this.config.items ?? 'body';
    const inner = selected !== undefined && isMap(selected) ? Object.entries(selected) : [];
    const [meant] = inner.find(([name, value]) => Array.isArray(value) && /^[a-z_]{1,30}$/i.test(name)) ?? [];
    const hint = meant ? `, such as \`items: ${source}.${meant}\`` : '';
    throw new ValueError(`\`${source}\` is not a list`, `point \`items\` at the list in the answer${hint}`);
  }

  #totalOf(scope: Scope, { headers }: Reply): number | undefined {
    if (this.config.item !== undefined) return undefined;
    const total = this.#total ? (scalarText(this.#total(scope)) ?? '') : headers['x-total-count'];
    if (total === undefined) return undefined;
    if (/^\d+$/.test(total)) return Number(total);
    throw new ValueError('the total is not a whole number', 'point `paging.total` at the number of records');
  }
}
