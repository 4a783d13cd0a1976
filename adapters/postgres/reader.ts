import type { Connection, LiveItem, Reader } from '../../runner/model/adapter.ts';
import type { PostgresConfig } from './schema.ts';
import { mayHaveKey, type OpenTable, selectAddressed, selectRows } from './select.ts';
import { readOnly } from './session.ts';
import { describeTable } from './table.ts';

export function postgresReader(connection: Connection<PostgresConfig>): Reader {
  const { config, spec } = connection;
  const reading = (select: (open: OpenTable) => Promise<LiveItem[]>): Promise<LiveItem[]> =>
    readOnly(connection, config.auth.read.url, 'target', async (query) =>
      select({ query, spec, table: await describeTable(query, connection) }),
    );

  return {
    // Only a delete concerns rows that the evidence does not name.
    list: (keys) =>
      reading((open) => selectRows(open, spec.document.allow?.delete ? () => 'true' : mayHaveKey(open, keys))),
    read: (addresses) => reading((open) => selectAddressed(open, addresses)),
    close: async () => {},
  };
}
