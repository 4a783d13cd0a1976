import type { Write } from '../../runner/model/adapter.ts';
import type { Data } from '../../runner/model/data.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { columnOf } from './schema.ts';
import { idReader, type OpenTable } from './select.ts';
import { type Column, columnNamed } from './table.ts';

interface Statement {
  text: string;
  parameters: string[];
  /** How many rows it must affect. */
  rows: number;
}

/**
 * The rows of a statement as the relation `v(c0, c1, …)`, from one JSON parameter. The server reads each cell as it
 * reads a literal, so a value that is too long is refused where a cast would cut it.
 */
function relation(text: (v: string) => string, types: string[], rows: Data[][]): Statement {
  const json = (cell: Data): string => (typeof cell === 'string' ? JSON.stringify(cell) : stringifyJson(cell));
  const records = rows.map((cells) => `{${cells.map((cell, index) => `"c${index}":${json(cell)}`).join()}}`);
  const v = `json_to_recordset($1) v(${types.map((type, index) => `c${index} ${type}`).join(', ')})`;
  return { text: text(v), parameters: [`[${records.join()}]`], rows: rows.length };
}

/** How a column's new value arrives in `v`. An instant becomes the wall time of the spec's zone where the column has none. */
function incoming({ spec }: OpenTable, column: Column): { type: string; from(cell: string): string } {
  const field = spec.fields.find((field) => columnOf(field) === column.name);
  if (column.kind === 'timestamp' && field?.type === 'datetime' && !field.encode) {
    return { type: 'timestamptz', from: (cell) => `${cell} at time zone current_setting('writepath.timezone')` };
  }
  return { type: column.type, from: (cell) => cell };
}

function sameId({ table }: OpenTable): string {
  return table.identity.map(({ sql }, index) => `t.${sql} = v.c${index}`).join(' and ');
}

function remove(open: OpenTable, writes: Write[]): Statement {
  const { table } = open;
  const cellsOf = idReader(table);
  return relation(
    (v) => `delete from ${table.sql} t using ${v} where ${sameId(open)}`,
    table.identity.map(({ type }) => type),
    writes.map(({ id = '' }) => cellsOf(id)),
  );
}

/** One statement however the changed columns vary: each row says in a mask which of them it sets. */
function update(open: OpenTable, writes: Write[]): Statement {
  const { table } = open;
  const cellsOf = idReader(table);
  const names = [...new Set(writes.flatMap(({ changes }) => Object.keys(changes)))];
  const columns = names.map((name) => columnNamed(table, name));
  const mask = table.identity.length;
  const assignments = columns.map((column, index) => {
    const value = incoming(open, column).from(`v.c${mask + 1 + index}`);
    return `${column.sql} = case when substr(v.c${mask}, ${index + 1}, 1) = '1' then ${value} else t.${column.sql} end`;
  });
  return relation(
    (v) => `update ${table.sql} t set ${assignments.join(', ')} from ${v} where ${sameId(open)}`,
    [...table.identity.map(({ type }) => type), 'text', ...columns.map((column) => incoming(open, column).type)],
    writes.map(({ id = '', changes }) => [
      ...cellsOf(id),
      names.map((name) => Number(Object.hasOwn(changes, name))).join(''),
      ...names.map((name) => (Object.hasOwn(changes, name) ? (changes[name] ?? null) : null)),
    ]),
  );
}

/** One statement for each set of columns, since only a column that is not named takes its default. */
function inserts(open: OpenTable, writes: Write[]): Statement[] {
  const groups = new Map<string, Write[]>();
  for (const write of writes) {
    const shape = JSON.stringify(Object.keys(write.changes));
    if (!groups.get(shape)?.push(write)) groups.set(shape, [write]);
  }
  return [...groups].map(([shape, group]) => {
    const columns = (JSON.parse(shape) as string[]).map((name) => columnNamed(open.table, name));
    const values = columns.map((column, index) => incoming(open, column).from(`v.c${index}`));
    return relation(
      (v) =>
        `insert into ${open.table.sql} (${columns.map(({ sql }) => sql).join(', ')}) select ${values.join(', ')} from ${v}`,
      columns.map((column) => incoming(open, column).type),
      group.map(({ changes }) => Object.values(changes)),
    );
  });
}

/** Deletes come first and creates last, so that a unique value is freed before it is taken. */
export function* statementsFor(open: OpenTable, writes: readonly Write[]): Iterable<Statement> {
  const [deletes = [], updates = [], creates = []] = ['delete', 'update', 'create'].map((kind) =>
    writes.filter(({ op }) => op === kind),
  );
  if (deletes.length > 0) yield remove(open, deletes);
  if (updates.length > 0) yield update(open, updates);
  yield* inserts(open, creates);
}
