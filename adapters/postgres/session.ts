import pg from 'pg';
import type { Connection } from '../../runner/model/adapter.ts';
import { InputError, messageOf, OutageError, type Party } from '../../runner/model/errors.ts';
import type { Secret } from '../../runner/model/schema.ts';
import { milliseconds, SECOND } from '../../runner/model/time.ts';
import { connectBound } from './binding.ts';
import { serverAt } from './url.ts';

type TextRow = (string | null)[];
export type Result = pg.QueryArrayResult<TextRow>;

/** Runs one statement in the open transaction. Cells come as the server's own text, so that no digit is lost. */
export type Query = (statement: string, parameters?: unknown[]) => Promise<Result>;

type Session = Connection<{ timeout?: string; lockTimeout?: string }>;

const asText = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;

/**
 * Runs the work in one transaction on a connection of its own. Unless the work commits, nothing of it stays.
 * Settings are local to the transaction, so they hold behind a pooler too.
 */
export async function inTransaction<T>(
  { config, environment, signal }: Session,
  url: Secret,
  begin: string,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  const timeout = milliseconds(config.timeout ?? '60s');
  const settings = {
    statement_timeout: timeout,
    idle_in_transaction_session_timeout: Math.max(timeout, 60 * SECOND),
    lock_timeout: milliseconds(config.lockTimeout ?? '5s'),
    datestyle: 'ISO',
    intervalstyle: 'postgres',
    bytea_output: 'hex',
    extra_float_digits: 3,
    cursor_tuple_fraction: 1,
    jit: 'off',
  };
  const server = serverAt(url, environment);
  const client = new pg.Client({ ...server.client, query_timeout: timeout + 5 * SECOND });
  // A broken connection also rejects the statement in flight, or the next one.
  client.on('error', () => {});
  const hangUp = (): void => void client.connection.stream.destroy();
  const query: Query = (text, values = []) => {
    // The extended protocol is what limits the text to one statement.
    const statement = { text, values, rowMode: 'array' as const, types: asText, queryMode: 'extended' };
    return client.query<TextRow>(statement);
  };

  signal.throwIfAborted();
  signal.addEventListener('abort', hangUp);
  try {
    await (server.mustBind ? connectBound(client) : client.connect());
    await client.query(begin);
    await query('select set_config(key, value, true) from json_each_text($1)', [settings]);
    return await work(query);
  } finally {
    signal.removeEventListener('abort', hangUp);
    const giveUp = setTimeout(hangUp, SECOND);
    await client.end();
    clearTimeout(giveUp);
  }
}

/** Runs the work on one snapshot, in a transaction in which the server refuses every write. */
export async function readOnly<T>(
  session: Session,
  url: Secret,
  party: Party,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  try {
    return await inTransaction(session, url, 'begin isolation level repeatable read read only', async (query) => {
      await query("select set_config('timezone', $1, true)", [session.spec.document.timezone ?? 'UTC']);
      return work(query);
    });
  } catch (error) {
    throw asRunError(error, session, party);
  }
}

export function sqlState(error: unknown): string | undefined {
  return error instanceof pg.DatabaseError ? error.code : undefined;
}

/** Leaves out the error's detail, which can quote a whole row, and a message that could quote a sealed value. */
export function reasonOf(error: unknown, { spec }: Session): string {
  const state = sqlState(error);
  if (!state) return messageOf(error) || 'the connection failed';
  const mayQuoteValue = /^(22|P0)/.test(state) && spec.fields.some((field) => field.sensitive);
  return `${mayQuoteValue ? 'the server refused a value' : messageOf(error)} (SQLSTATE ${state})`;
}

export function asRunError(error: unknown, session: Session, party: Party): Error {
  if (error instanceof InputError) return error;
  return new OutageError(party, `cannot read from PostgreSQL: ${reasonOf(error, session)}`);
}
