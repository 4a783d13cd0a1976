import type { Address, Connection, LiveItem, Reader } from '../../runner/model/adapter.ts';
import type { DataMap } from '../../runner/model/data.ts';
import { Client } from './client.ts';
import { Lookup } from './lookup.ts';
import { Query } from './query.ts';
import { Records, readConfig } from './records.ts';
import type { HttpTarget } from './schema.ts';
import { walk } from './walk.ts';

/** A page with more records than this takes as long as several requests. */
const RECORDS_PER_REQUEST = 200;

/** Where a record was read twice, the later read counts. */
function distinct(items: readonly LiveItem[]): LiveItem[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

function lacking(addresses: readonly Address[], items: readonly LiveItem[]): Address[] {
  const found = new Set(items.map(({ id }) => id));
  return addresses.filter(({ id }) => id !== undefined && !found.has(id));
}

export class HttpReader implements Reader {
  readonly #client: Client;
  readonly #records: Records;
  readonly #list: Query | undefined;
  readonly #find: Lookup | undefined;
  readonly #read: Lookup | undefined;
  /** The fewest requests that the list can take, going by what this run has seen of it. */
  #listCost = 1;

  constructor(readonly connection: Connection<HttpTarget>) {
    const { config } = connection;
    const read = readConfig(config);
    this.#client = new Client(connection, config.auth?.read, 'target');
    this.#records = new Records(config);
    this.#list = config.list && new Query(this.#client, config.list);
    this.#find = config.find && new Lookup(this.#client, config.find, this.#records, 'key');
    this.#read = read && new Lookup(this.#client, read, this.#records, 'id');
  }

  async list(keys: readonly DataMap[]): Promise<LiveItem[]> {
    if (this.connection.spec.document.records.mode === 'append') return [];
    if (this.#list) return (await this.#listWithin(this.#list, Infinity)).items;
    return distinct((await this.#find?.all(keys.map((values) => ({ values, token: '' })))) ?? []);
  }

  async read(addresses: readonly Address[]): Promise<LiveItem[]> {
    if (addresses.some(({ op }) => op === 'append')) return this.#appended(addresses);
    const byId = this.#read ? addresses.filter(({ id }) => id !== undefined) : [];
    const byKey = this.#read ? addresses.filter(({ id }) => id === undefined) : addresses;
    const keyCost = byKey.length && (this.#find?.requestsFor(byKey.length) ?? Infinity);
    const cost = (this.#read?.requestsFor(byId.length) ?? 0) + keyCost;

    if (this.#list && this.#listCost <= cost) {
      const { items, complete } = await this.#listWithin(this.#list, cost);
      // A list may be filtered, so a record that has left it may still exist.
      if (complete) return distinct([...items, ...((await this.#read?.all(lacking(byId, items))) ?? [])]);
    }
    const [found = [], read = []] = await Promise.all([this.#find?.all(byKey), this.#read?.all(byId)]);
    return distinct([...found, ...(await this.#confirmAbsent(lacking(byId, read))), ...read]);
  }

  async close(): Promise<void> {
    this.#client.close();
  }

  async #listWithin(list: Query, budget: number): Promise<{ items: LiveItem[]; complete: boolean }> {
    const { items, pages, complete } = await walk(list, {}, this.#records.idOf, budget);
    const cost = Math.max(pages, Math.floor(items.length / RECORDS_PER_REQUEST));
    this.#listCost = complete ? cost : Math.max(cost, this.#listCost);
    return { items: this.#records.live(list, items), complete };
  }

  /** Many APIs answer 404 to an identity that has lost access. This throws unless it still sees the collection. */
  async #confirmAbsent(absent: readonly Address[]): Promise<LiveItem[]> {
    if (absent.length === 0) return [];
    const ids = new Set(absent.map(({ id }) => id));
    const seen = this.#list ? (await this.#listWithin(this.#list, 1)).items : await this.#find?.all(absent);
    return (seen ?? []).filter(({ id }) => ids.has(id));
  }

  async #appended(addresses: readonly Address[]): Promise<LiveItem[]> {
    const found = await Promise.all(
      addresses.map(async (address) => {
        if (address.id !== undefined && this.#read) return this.#read.all([address]);
        const items = (await this.#find?.all([address])) ?? [];
        return items.map(({ id, item }) => ({ id: address.id === undefined ? address.token : id, item }));
      }),
    );
    return found.flat();
  }
}
