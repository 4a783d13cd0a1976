import pg from 'pg';
import type { Connection } from '../../runner/model/adapter.ts';
import { InputError } from '../../runner/model/errors.ts';
import type { Spec } from '../../runner/model/spec.ts';
import { columnOf, type PostgresConfig, qualifiedName } from './schema.ts';
import type { Query } from './session.ts';

export type Privilege = 'SELECT' | 'INSERT' | 'UPDATE';

export interface Column {
  name: string;
  /** The quoted name. */
  sql: string;
  /** The type for SQL, with its length or scale. For a domain, the type beneath it. */
  type: string;
  /** The catalog's name for that type, such as `int8`; `enum` for any enum. */
  kind: string;
  primary: boolean;
  granted: Privilege[];
  /** The sequence behind a `serial` column, if this role may not use it. */
  deniedSequence: string | null;
}

/** The table as the connected role sees it. */
export interface Table {
  sql: string;
  columns: Column[];
  /** The columns that make a row's id. */
  identity: Column[];
  /** The columns of each unique index that covers every row. */
  unique: string[][];
  mayDelete: boolean;
  mayLock: boolean;
}

const DESCRIBE = `
  with indexes as (
    select indisprimary as is_primary, indkey[0:indnkeyatts - 1] as numbers from pg_index
    where indrelid = to_regclass($1) and indisunique and indisvalid and indpred is null and indexprs is null
  )
  select json_build_object(
    'mayDelete', has_table_privilege(c.oid, 'DELETE'),
    'mayLock', c.relkind in ('r', 'p') and has_table_privilege(c.oid, 'UPDATE, DELETE, TRUNCATE'),
    'unique', array(
      select to_json(array(select attname from pg_attribute where attrelid = c.oid and attnum = any(numbers))) from indexes
    ),
    'columns', array(
      select json_build_object(
        'name', a.attname,
        'type', format_type(base.oid, case when t.typtype = 'd' then t.typtypmod else a.atttypmod end),
        'kind', case when base.typtype = 'e' then 'enum' else base.typname end,
        'primary', exists (select from indexes where is_primary and a.attnum = any(numbers)),
        'granted', array(
          select p from unnest(array['SELECT', 'INSERT', 'UPDATE']) p where has_column_privilege(c.oid, a.attnum, p)
        ),
        'deniedSequence', (
          select s from pg_get_serial_sequence($1, a.attname) s
          where a.attidentity = '' and not has_sequence_privilege(s, 'USAGE, UPDATE')
        )
      )
      from pg_attribute a
      join pg_type t on t.oid = a.atttypid
      join pg_type base on base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
      where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
      order by a.attnum
    )
  )
  from pg_class c where c.oid = to_regclass($1)`;

export async function describeTable(query: Query, { config, spec }: Connection<PostgresConfig>): Promise<Table> {
  const sql = qualifiedName(config);
  const description = (await query(DESCRIBE, [sql])).rows[0]?.[0];
  if (!description) {
    const fix = 'correct `target.table`; a name with capitals needs double quotes, as in SQL';
    throw new InputError({ file: spec.file, message: `the table ${sql} does not exist`, fix });
  }
  const table: Table = { ...JSON.parse(description), sql };
  for (const column of table.columns) column.sql = pg.escapeIdentifier(column.name);
  for (const field of spec.fields) columnNamed(table, columnOf(field));
  return { ...table, identity: identityOf(table, spec) };
}

export function columnNamed(table: Table, name: string): Column {
  const column = table.columns.find((column) => column.name === name);
  if (column) return column;
  throw new InputError({
    message: `the table ${table.sql} has no column "${name}"`,
    fix: `rename the field, or set its \`write\` to one of: ${table.columns.map((column) => column.name).join(', ')}`,
  });
}

/** The columns without which the spec's records cannot be read. */
export function neededColumns(table: Table, spec: Spec): Column[] {
  return [...table.identity, ...spec.fields.map((field) => columnNamed(table, columnOf(field)))];
}

/** The primary key, or else the spec's key. An id is public and must outlast the write, so it may be no other field. */
function identityOf(table: Table, spec: Spec): Column[] {
  const unfit = spec.fields
    .filter((field) => field.sensitive || !(field.createOnly || spec.keyFields.includes(field)))
    .map(columnOf);
  const primary = table.columns.filter((column) => column.primary);
  if (primary.length > 0 && !primary.some(({ name }) => unfit.includes(name))) return primary;

  const keys = spec.keyFields.map((field) => columnNamed(table, columnOf(field)));
  if (keys.some(({ kind }) => /^(_|json)/.test(kind))) {
    const message = `the rows of ${table.sql} cannot be told apart by an array or JSON column`;
    throw new InputError({ file: spec.file, message, fix: 'give the table a primary key' });
  }
  return keys;
}
