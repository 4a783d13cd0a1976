import { sha256 } from '../../runner/model/canonical.ts';
import { InputError } from '../../runner/model/errors.ts';
import type { Reading, SourceConnection } from '../../runner/model/source.ts';
import { decodeRows } from './rows.ts';
import { MAX_ROWS } from './schema.ts';
import { readOnly, reasonOf, sqlState } from './session.ts';
import type { QueryConfig } from './source.ts';

/** Bad syntax or names, a bad value, a write, or the wrong number of parameters. A missing privilege is not one. */
const QUERY_AT_FAULT = /^(42(?!501)|22|0A|25006|08P01)/;

export function runQuery(connection: SourceConnection<QueryConfig>): Promise<Reading> {
  const { config, spec, window, name } = connection;
  const { maxRows = MAX_ROWS, parameters = [] } = config;
  const days = parameters.map((parameter) => (parameter === 'window.from' ? window?.from : window?.to));
  const mistake = (problem: string, fix: string): InputError =>
    new InputError({ file: spec.file, message: `the query of evidence "${name}" ${problem}`, fix });

  return readOnly(connection, config.url, 'source', async (query) => {
    // A cursor takes nothing but one SELECT, and stops at the limit without the query being rewritten.
    const result = await query(`declare evidence no scroll cursor for ${config.query}`, days)
      .then(() => query(`fetch ${maxRows + 1} from evidence`))
      .catch((error: unknown) => {
        if (!QUERY_AT_FAULT.test(sqlState(error) ?? '')) throw error;
        throw mistake(`failed: ${reasonOf(error, connection)}`, 'write one SELECT statement that changes nothing');
      });
    if (result.rows.length > maxRows) throw mistake(`gives over ${maxRows} rows`, 'narrow it, or raise `maxRows`');

    const columns = result.fields.map((field) => field.name);
    const twice = columns.find((column, index) => columns.indexOf(column) !== index);
    if (twice !== undefined) throw mistake(`gives two columns named "${twice}"`, 'rename one with AS');

    const digest = sha256(JSON.stringify([columns, result.rows]));
    return { value: await decodeRows(query, result, spec.document.timezone), columns, digest };
  });
}
