import { sha256 } from '../../runner/model/canonical.ts';
import { type Data, isMap } from '../../runner/model/data.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { compile } from '../../runner/model/expression.ts';
import type { Reading, SourceConnection } from '../../runner/model/source.ts';
import { Client } from './client.ts';
import { Query } from './query.ts';
import type { HttpSource } from './schema.ts';
import { scalarText } from './template.ts';
import { walk } from './walk.ts';

function identifierFor({ id, paging }: HttpSource): (item: Data) => string | undefined {
  if (id === undefined) return (item) => (paging && isMap(item) ? scalarText(item.id) : undefined);
  const evaluate = compile(id);
  return (item) => scalarText(evaluate({ item }));
}

export async function readEvidence(connection: SourceConnection<HttpSource>): Promise<Reading> {
  const { config } = connection;
  const client = new Client(connection, config.auth, 'source');
  try {
    const { items } = await walk(new Query(client, config), {}, identifierFor(config));
    const value = config.item === undefined ? items : (items[0] ?? null);
    return { value, digest: sha256(stringifyJson(value)) };
  } finally {
    client.close();
  }
}
