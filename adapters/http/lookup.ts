import pLimit from 'p-limit';
import type { LiveItem } from '../../runner/model/adapter.ts';
import type { Client } from './client.ts';
import { Query } from './query.ts';
import { chunked, lookupScope, type Records, type Wanted } from './records.ts';
import type { QueryConfig } from './schema.ts';
import { walk } from './walk.ts';

/** `find` or `read`: a query that is asked for given records, one by one or in batches. */
export class Lookup {
  readonly #query: Query;
  readonly #size: number;

  constructor(
    client: Client,
    config: QueryConfig,
    readonly records: Records,
    readonly by: 'id' | 'key',
  ) {
    this.#query = new Query(client, config);
    this.#size = config.batch ?? 1;
  }

  requestsFor(count: number): number {
    return Math.ceil(count / this.#size);
  }

  async all(wanted: readonly Wanted[]): Promise<LiveItem[]> {
    const limit = pLimit(this.#query.client.concurrency);
    try {
      return (await limit.map(chunked(wanted, this.#size), (group) => this.#ask(group))).flat();
    } finally {
      limit.clearQueue();
    }
  }

  async #ask(group: readonly Wanted[]): Promise<LiveItem[]> {
    const query = this.#query;
    const { items } = await walk(query, lookupScope(query, group), this.records.idOf);
    const asked = new Set(group.map(({ id }) => id));
    // An ignored filter or a wrong path answers with other records, which says nothing about the one that was meant.
    if (this.by === 'id' && items.length > 0 && !items.some((item) => asked.has(this.records.idOf(item)))) {
      throw query.client.outage(`${query.label} answered with another record`, 'check `read` and `id`');
    }
    return this.records.live(query, items);
  }
}
