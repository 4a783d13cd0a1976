import type { Address, LiveItem } from '../../runner/model/adapter.ts';
import type { Data, DataMap } from '../../runner/model/data.ts';
import { InputError } from '../../runner/model/errors.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import type { Field, Spec } from '../../runner/model/spec.ts';
import { decodeRows } from './rows.ts';
import { columnOf, MAX_ROWS } from './schema.ts';
import type { Query } from './session.ts';
import { type Column, columnNamed, neededColumns, type Table } from './table.ts';

/** A table, as one transaction works with it. */
export interface OpenTable {
  query: Query;
  table: Table;
  spec: Spec;
}

/** Adds a value to a statement's parameters and gives its placeholder. Values never go into SQL text. */
type Bind = (value: unknown) => string;

/** A condition on the row `t`. */
type Filter = (bind: Bind) => string;

const cellText = (cell: Data | undefined): string => (typeof cell === 'string' ? cell : stringifyJson(cell ?? null));

const hasPlainIds = ({ identity, columns }: Table): boolean =>
  identity.length === 1 && columns.every((column) => column.primary === identity.includes(column));

/** A single primary key as it is, anything else as a JSON list. Rows that share a key get a number, so that all are seen. */
function withIds(table: Table, items: DataMap[]): LiveItem[] {
  const isPlain = hasPlainIds(table);
  const seen = new Set<string>();
  return items.map((item, index) => {
    const cells = table.identity.map(({ name }) => cellText(item[name]));
    if (isPlain) return { id: cells.join(), item };
    const id = JSON.stringify(cells);
    if (seen.has(id)) return { id: JSON.stringify([...cells, index]), item };
    seen.add(id);
    return { id, item };
  });
}

/** Turns an id into the text of each identity column. */
export function idReader(table: Table): (id: string) => string[] {
  return hasPlainIds(table) ? (id) => [id] : (id) => JSON.parse(id).slice(0, table.identity.length);
}

export async function selectRows({ query, table, spec }: OpenTable, filter: Filter): Promise<LiveItem[]> {
  const needed = neededColumns(table, spec);
  const columns = table.columns.filter((column) => column.granted.includes('SELECT') || needed.includes(column));
  const parameters: unknown[] = [];
  const conditions = [
    filter((value) => `$${parameters.push(value)}`),
    ...table.identity.map(({ sql }) => `t.${sql} is not null`),
  ];
  const result = await query(
    `select ${columns.map(({ sql }) => `t.${sql}`).join(', ')} from ${table.sql} t
     where ${conditions.join(' and ')} limit ${MAX_ROWS + 1}`,
    parameters,
  );
  if (result.rows.length > MAX_ROWS) {
    const message = `the spec needs over ${MAX_ROWS} rows of ${table.sql}`;
    throw new InputError({ file: spec.file, message, fix: 'make the target a view of the rows that the spec manages' });
  }
  return withIds(table, await decodeRows(query, result, spec.document.timezone));
}

function hasId(table: Table, ids: readonly string[]): Filter {
  return (bind) => {
    const rows = ids.map(idReader(table));
    const arrays = table.identity.map((_, index) => `${bind(rows.map((cells) => cells[index]))}::text[]`);
    const names = table.identity.map((_, index) => `c${index}`);
    const equal = table.identity.map(({ sql, type }, index) => `t.${sql} = v.c${index}::${type}`);
    return `exists (select from unnest(${arrays.join(', ')}) v(${names.join(', ')}) where ${equal.join(' and ')})`;
  };
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const isInt8 = (text: string): boolean => /^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);

/** Holds for every row whose field equals one of the values, and perhaps for others. */
function mayEqual(field: Field, { sql, kind }: Column, values: string[], bind: Bind): string {
  const cell = `t.${sql}`;
  if (field.read || !['string', 'integer'].includes(field.type)) return 'true';
  if (/^int[248]$/.test(kind)) return `${cell} = any(${bind(values.filter(isInt8))}::int8[])`;
  if (kind === 'uuid') return `${cell} = any(${bind(values.filter((value) => UUID.test(value)))}::uuid[])`;
  if (field.type !== 'string' || !['text', 'varchar', 'bpchar', 'citext', 'enum'].includes(kind)) return 'true';

  const texts = values.filter((value) => !value.includes('\0'));
  if (!field.ignoreCase) return `${cell}::text = any(${bind(texts)}::text[])`;
  // Beyond ASCII the server's letter case depends on its locale, so those rows are left to the runner to compare.
  const ascii = `${cell}::text collate "C"`;
  return `(lower(${ascii}) = any(${bind(texts.map((text) => text.toLowerCase()))}::text[]) or ${ascii} ~ '[^[:ascii:]]')`;
}

export function mayHaveKey({ table, spec }: OpenTable, keys: readonly DataMap[]): Filter {
  return (bind) =>
    spec.keyFields
      .map((field) => {
        const values = keys.map((key) => cellText(key[field.name]));
        return mayEqual(field, columnNamed(table, columnOf(field)), values, bind);
      })
      .join(' and ');
}

/** All rows that may have one of these keys, and the rows with these ids. */
export async function selectAddressed(open: OpenTable, addresses: readonly Address[]): Promise<LiveItem[]> {
  const keys = addresses.map(({ values }) => values);
  const byKey = await selectRows(open, mayHaveKey(open, keys));
  const found = new Set(byKey.map(({ id }) => id));
  const missing = addresses.flatMap(({ id }) => (id === undefined || found.has(id) ? [] : id));
  return missing.length > 0 ? byKey.concat(await selectRows(open, hasId(open.table, missing))) : byKey;
}

/** Nobody else can change the rows with these ids until the transaction ends. */
export async function lockRows({ query, table }: OpenTable, ids: readonly string[]): Promise<void> {
  const parameters: unknown[] = [];
  const condition = hasId(table, ids)((value) => `$${parameters.push(value)}`);
  await query(
    `select count(*) from (select from ${table.sql} t where ${condition} for no key update of t) locked`,
    parameters,
  );
}
