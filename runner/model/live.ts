import type { LiveItem } from './adapter.ts';
import { type Data, type DataMap, isMap, type Values } from './data.ts';
import { InputError, ValueError } from './errors.ts';
import { compile, compileCondition } from './expression.ts';
import { fromTarget } from './field.ts';
import { keyOf } from './record.ts';
import type { Field, Spec } from './spec.ts';
import type { Window } from './time.ts';

export interface LiveRecord extends LiveItem {
  key: string | undefined;
  inScope: boolean;
}

type FieldReader = { field: Field; read(item: DataMap): Data | undefined };

function readerFor(field: Field): FieldReader {
  if (field.read) {
    const evaluate = compile(field.read);
    return { field, read: (item) => evaluate({ item }) };
  }
  const path = field.write?.split('.') ?? [field.name];
  const step = (data: Data | undefined, name: string): Data | undefined =>
    isMap(data) && Object.hasOwn(data, name) ? data[name] : undefined;
  return { field, read: (item) => path.reduce(step, item) };
}

/** What one read of the target found, seen through the spec's fields and scope. */
export class Live {
  readonly #byId = new Map<string, LiveRecord>();
  readonly #byKey = new Map<string, LiveRecord[]>();
  #foreignKeys: Set<string | undefined> | undefined;
  readonly #readers: FieldReader[];

  constructor(
    readonly spec: Spec,
    items: readonly LiveItem[],
    window: Window | undefined,
  ) {
    this.#readers = spec.fields.map(readerFor);
    const keyReaders = spec.keyFields.map(readerFor);
    const { scope } = spec.document.records;
    const isOurs = scope === undefined ? () => true : compileCondition(scope);
    for (const { id, item } of items) {
      if (this.#byId.has(id)) continue;
      const inScope = this.#placed(id, 'records.scope', () => isOurs({ item, window }));
      const key = inScope ? keyOf(spec, this.#read({ id, item }, keyReaders)) : undefined;
      const record = { id, item, key, inScope };
      this.#byId.set(id, record);
      if (key === undefined) continue;
      const namesakes = this.#byKey.get(key);
      if (namesakes) namesakes.push(record);
      else this.#byKey.set(key, [record]);
    }
  }

  /** In scope or not. */
  withId(id: string): LiveRecord | undefined {
    return this.#byId.get(id);
  }

  /** Only records in scope have a key. */
  withKey(key: string): readonly LiveRecord[] {
    return this.#byKey.get(key) ?? [];
  }

  /** Whether a record that is not ours has this key. Such a record need not fit the spec's fields. */
  hasOutOfScope(key: string): boolean {
    if (!this.#foreignKeys) {
      this.#foreignKeys = new Set();
      const readers = this.spec.keyFields.map(readerFor);
      for (const record of this.#byId.values()) {
        try {
          if (!record.inScope) this.#foreignKeys.add(keyOf(this.spec, this.#read(record, readers)));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }
    }
    return this.#foreignKeys.has(key);
  }

  /** The records that have one of these keys, and no others. */
  only(wanted: readonly { key: string }[]): Live {
    const part = new Live(this.spec, [], undefined);
    for (const { key } of wanted) {
      const namesakes = this.#byKey.get(key);
      if (!namesakes) continue;
      part.#byKey.set(key, namesakes);
      for (const record of namesakes) part.#byId.set(record.id, record);
    }
    return part;
  }

  keys(): Iterable<string> {
    return this.#byKey.keys();
  }

  valuesOf(record: LiveItem): Values {
    return this.#read(record, this.#readers);
  }

  #read({ id, item }: LiveItem, readers: readonly FieldReader[]): Values {
    const values: Values = {};
    for (const { field, read } of readers) {
      values[field.name] = this.#placed(id, field.name, () => fromTarget(field, read(item), this.spec.document));
    }
    return values;
  }

  #placed<T>(id: string, what: string, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const message = `cannot read ${what} from the live record ${id}: ${error.message}`;
      throw new InputError({ file: this.spec.file, message, fix: error.fix });
    }
  }
}
