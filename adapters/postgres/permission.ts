import type { Connection, Permission, Write } from '../../runner/model/adapter.ts';
import type { Spec } from '../../runner/model/spec.ts';
import type { PostgresConfig } from './schema.ts';
import { asRunError, inTransaction, reasonOf, sqlState } from './session.ts';
import { type Column, describeTable, neededColumns, type Privilege, type Table } from './table.ts';

/** A refused login, or a missing privilege on the database or the schema. */
const DENIED = /^(28|42501)/;

function missingPrivileges(table: Table, spec: Spec, writes: readonly Write[]): string[] {
  const kinds = new Set(writes.map(({ op }) => op));
  const setBy = (kind: Write['op']): Column[] =>
    table.columns.filter(({ name }) => writes.some(({ op, changes }) => op === kind && Object.hasOwn(changes, name)));
  const lacking = (privilege: Privilege, columns: Column[]): string[] => {
    const names = new Set(columns.filter(({ granted }) => !granted.includes(privilege)).map(({ sql }) => sql));
    return names.size > 0 ? [`${privilege} (${[...names].join(', ')})`] : [];
  };

  const missing = [
    ...lacking('SELECT', neededColumns(table, spec)),
    ...lacking('INSERT', setBy('create')),
    ...lacking('UPDATE', setBy('update')),
  ];
  if (kinds.has('delete')) {
    if (!table.mayDelete) missing.push('DELETE');
    if (!table.columns.some(({ granted }) => granted.includes('UPDATE'))) missing.push('UPDATE (to lock rows)');
  }
  for (const { name, deniedSequence } of table.columns) {
    if (deniedSequence && writes.some(({ op, changes }) => op === 'create' && !Object.hasOwn(changes, name))) {
      missing.push(`USAGE on the sequence ${deniedSequence}`);
    }
  }
  return missing;
}

export async function checkPermission(
  connection: Connection<PostgresConfig>,
  writes: readonly Write[],
): Promise<Permission> {
  try {
    return await inTransaction(connection, connection.config.auth.write.url, 'begin', async (query) => {
      const table = await describeTable(query, connection);
      const missing = missingPrivileges(table, connection.spec, writes);
      if (missing.length > 0) {
        return { granted: false, reason: `for ${table.sql}, the write role lacks ${missing.join(', ')}` };
      }
      const { rows } = await query('show transaction_read_only');
      return rows[0]?.[0] === 'on'
        ? { granted: false, reason: "the write role's session is read-only" }
        : { granted: true };
    });
  } catch (error) {
    if (DENIED.test(sqlState(error) ?? '')) return { granted: false, reason: reasonOf(error, connection) };
    throw asRunError(error, connection, 'target');
  }
}
