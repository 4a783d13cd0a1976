import type { Address, LiveItem } from '../../runner/model/adapter.ts';
import { type Data, isMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { compile, compileCondition, type Scope } from '../../runner/model/expression.ts';
import type { Query } from './query.ts';
import type { HttpTarget, QueryConfig } from './schema.ts';
import { scalarText } from './template.ts';

/** Tells the target's records apart, and the live ones from those that are only marked as deleted. */
export class Records {
  readonly #id: (scope: Scope) => Data | undefined;
  readonly #deleted: ((scope: Scope) => boolean) | undefined;

  constructor(config: HttpTarget) {
    this.#id = compile(config.id ?? 'item.id');
    this.#deleted = config.deleted === undefined ? undefined : compileCondition(config.deleted);
  }

  /** Throws a `ValueError`. */
  readonly idOf = (item: Data): string => {
    if (!isMap(item)) throw new ValueError('a record is not an object', 'point `items` or `item` at the records');
    const id = scalarText(this.#id({ item }));
    if (id) return id;
    throw new ValueError('a record has no id', "point `id` at the record's id");
  };

  live(query: Query, items: readonly Data[]): LiveItem[] {
    return query.interpreting(() =>
      items
        .filter(isMap)
        .filter((item) => !this.#deleted?.({ item }))
        .map((item) => ({ id: this.idOf(item), item })),
    );
  }
}

/** `read` with its defaults. A batch names its own missing records by leaving them out, so a 404 there is a fault. */
export function readConfig({ read }: HttpTarget): QueryConfig | undefined {
  if (!read || read.batch) return read;
  return { missing: 'status == 404 || status == 410', ...(read.items === undefined && { item: 'body' }), ...read };
}

export type Wanted = Pick<Address, 'id' | 'values' | 'token'>;

export function addressScope({ id, values, token }: Wanted): Scope {
  return { id: id ?? null, values, token };
}

export function lookupScope({ config }: Query, group: readonly Wanted[]): Scope {
  const batch = group.map(addressScope);
  return config.batch ? { batch } : { ...batch[0] };
}

export function chunked<T>(all: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(all.length / size) }, (_, index) =>
    all.slice(index * size, (index + 1) * size),
  );
}
