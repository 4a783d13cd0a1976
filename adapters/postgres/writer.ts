import type { Answer, Connection, Wave, Write, Writer } from '../../runner/model/adapter.ts';
import { Live } from '../../runner/model/live.ts';
import type { Window } from '../../runner/model/time.ts';
import { checkPermission } from './permission.ts';
import { columnOf, type PostgresConfig } from './schema.ts';
import { lockRows, type OpenTable, selectAddressed } from './select.ts';
import { inTransaction, reasonOf } from './session.ts';
import { statementsFor } from './statements.ts';
import { describeTable } from './table.ts';

/** A row that is not there cannot be locked. Unless a unique index keeps its key free, other writers have to wait. */
async function holdKeysFree({ query, table, spec }: OpenTable): Promise<void> {
  const exact = spec.keyFields.filter((field) => !field.ignoreCase && !field.read).map(columnOf);
  const isUnique = table.unique.some((index) => index.every((name) => exact.includes(name)));
  if (!isUnique && table.mayLock) await query(`lock table ${table.sql} in share row exclusive mode`);
}

async function staleUnderLock(open: OpenTable, wave: Wave, window: Window | undefined): Promise<Write[]> {
  if (wave.writes.some(({ op }) => op === 'create')) await holdKeysFree(open);
  const ids = wave.writes.flatMap(({ id }) => id ?? []);
  if (ids.length > 0) await lockRows(open, ids);
  const live = new Live(open.spec, await selectAddressed(open, wave.writes), window);
  return wave.writes.filter((write) => {
    const namesakes = live.withKey(write.key);
    const addressed = write.id === undefined ? undefined : live.withId(write.id);
    return !wave.stillHolds(write, !addressed || namesakes.includes(addressed) ? namesakes : [addressed, ...namesakes]);
  });
}

async function change(open: OpenTable, writes: readonly Write[]): Promise<void> {
  await open.query("select set_config('writepath.timezone', $1, true)", [open.spec.document.timezone ?? 'UTC']);
  for (const { text, parameters, rows } of statementsFor(open, writes)) {
    const { command, rowCount } = await open.query(text, parameters);
    if (rowCount !== rows) {
      const causes = 'a trigger, a row policy, or rows that share a key in a table without a primary key';
      throw new Error(`${command} affected ${rowCount} rows and not ${rows}; look for ${causes}`);
    }
  }
  // Deferred constraints speak now, so that an error from COMMIT never has to be told apart from a lost answer.
  await open.query('set constraints all immediate');
}

async function write(connection: Connection<PostgresConfig>, wave: Wave): Promise<void> {
  const { config, spec } = connection;
  const answer = (writes: readonly Write[], answer: Answer): void => {
    for (const write of writes) wave.answered(write, answer);
  };
  let mayHaveCommitted = false;
  try {
    // Read committed, so that a row is compared as it is once its lock is ours.
    await inTransaction(connection, config.auth.write.url, 'begin isolation level read committed', async (query) => {
      const open = { query, spec, table: await describeTable(query, connection) };
      const stale = await staleUnderLock(open, wave, connection.window);
      if (stale.length > 0) return answer(stale, { status: 'stale', reason: 'the row changed before it was locked' });
      if (!wave.mayStart()) return;
      await change(open, wave.writes);
      if (!wave.mayStart()) return;
      mayHaveCommitted = true;
      await query('commit');
      answer(wave.writes, { status: 'accepted' });
    });
  } catch (error) {
    const reason = reasonOf(error, connection);
    if (mayHaveCommitted) answer(wave.writes, { status: 'unknown', reason: `no answer to COMMIT: ${reason}` });
    else if (!connection.signal.aborted) answer(wave.writes, { status: 'failed', reason: `rolled back: ${reason}` });
  }
}

export function postgresWriter(connection: Connection<PostgresConfig>): Writer {
  return {
    checkPermission: (writes) => checkPermission(connection, writes),
    write: (wave) => write(connection, wave),
    close: async () => {},
  };
}
