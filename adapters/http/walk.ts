import type { Data } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import type { Scope } from '../../runner/model/expression.ts';
import type { Page } from './paging.ts';
import type { Query } from './query.ts';
import type { Request } from './request.ts';

const MOST_PAGES = 20_000;
const MOST_RECORDS = 1_000_000;
const MOST_MIB = 512;

interface Walk {
  items: Data[];
  /** How many pages there are, or at least are if the walk is not complete. */
  pages: number;
  complete: boolean;
}

const changing = (what: string) =>
  new ValueError(`the pages do not fit together: ${what}`, 'try again; if it lasts, check `paging` and sort by id');

const tooLarge = (limit: number, unit: string) =>
  new ValueError(`the list has more than ${limit.toLocaleString('en')} ${unit}`, 'filter it, or ask for larger pages');

function nameOf({ url, body }: Request): string {
  return `${url.href} ${body === undefined ? '' : stringifyJson(body)}`;
}

/** Pages that are fetched side by side before their turn, a bounded number ahead of it. */
class Lookahead {
  readonly #pending = new Map<string, Promise<Page | undefined>>();
  #wanted = true;
  #started = 1;

  constructor(
    readonly query: Query,
    readonly names: Scope,
  ) {}

  extend(upTo: number, requestAt: (index: number) => Request): void {
    for (; this.#started < upTo; this.#started++) {
      const request = requestAt(this.#started);
      const page = this.query.page(request, this.names, () => this.#wanted);
      // A failure counts when the page's turn comes, and not at all if the guess was wrong.
      page.catch(() => {});
      this.#pending.set(nameOf(request), page);
    }
  }

  take(request: Request): Promise<Page | undefined> {
    const name = nameOf(request);
    const page = this.#pending.get(name) ?? this.query.page(request, this.names);
    this.#pending.delete(name);
    return page;
  }

  stop(): void {
    this.#wanted = false;
  }
}

/** Gathers pages, and throws a `ValueError` as soon as they cannot be one whole list. */
class Tally {
  readonly items: Data[] = [];
  readonly #asked = new Set<string>();
  readonly #ids = new Set<string>();
  #total: number | undefined;
  #bytes = 0;

  constructor(readonly idOf: (item: Data) => string | undefined) {}

  get pages(): number {
    return this.#asked.size;
  }

  add({ request, reply, items, total }: Page): void {
    if (this.pages > 0 && total !== this.#total) throw changing(`the total went from ${this.#total} to ${total}`);
    this.#asked.add(nameOf(request));
    this.#total = total;
    this.#bytes += reply.bytes.length;
    if (this.#bytes > MOST_MIB * 2 ** 20) throw tooLarge(MOST_MIB, 'MiB');
    if (this.items.length + items.length > MOST_RECORDS) throw tooLarge(MOST_RECORDS, 'records');
    for (const item of items) {
      const id = this.idOf(item);
      if (id !== undefined && this.#ids.has(id)) throw changing('a record came twice');
      if (id !== undefined) this.#ids.add(id);
      this.items.push(item);
    }
  }

  expect(next: Request | undefined): void {
    if (next && this.#asked.has(nameOf(next))) throw changing('the next page is one that was read already');
    if (!next && this.#total !== undefined && this.#total !== this.items.length) {
      throw changing(`${this.items.length} records came, of a total of ${this.#total}`);
    }
  }
}

/** Reads every page or throws. It stops short only when there prove to be more pages than `budget`. */
export async function walk(
  query: Query,
  names: Scope,
  idOf: (item: Data) => string | undefined,
  budget = Infinity,
): Promise<Walk> {
  const lookahead = new Lookahead(query, names);
  const tally = new Tally(idOf);
  const { items } = tally;
  let forecast: ReturnType<NonNullable<Query['pager']['forecast']>>;
  const turn = (page: Page | undefined): Request | undefined => {
    if (!page && tally.pages > 0) throw changing('one of them is missing');
    if (!page) return undefined;
    tally.add(page);
    if (tally.pages === 1) forecast = query.pager.forecast?.(page);
    const next = query.pager.next(page, { pages: tally.pages, items: items.length });
    tally.expect(next);
    if (next && Math.max(tally.pages + 1, forecast?.pages ?? 0) > MOST_PAGES && budget > MOST_PAGES) {
      throw tooLarge(MOST_PAGES, 'pages');
    }
    return next;
  };
  try {
    for (let request = query.firstRequest(names); ; ) {
      const page = await lookahead.take(request);
      const next = query.interpreting(() => turn(page), page?.scope.body);
      if (!next) return { items: query.kept(items, names), pages: Math.max(tally.pages, 1), complete: true };
      const pages = Math.max(tally.pages + 1, forecast?.pages ?? 0);
      if (pages > budget) return { items: query.kept(items, names), pages, complete: false };
      if (forecast)
        lookahead.extend(Math.min(forecast.pages, tally.pages + 2 * query.client.concurrency), forecast.request);
      request = next;
    }
  } finally {
    lookahead.stop();
  }
}
