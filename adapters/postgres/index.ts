import type { Adapter } from '../../runner/model/adapter.ts';
import type { SpecMistake } from '../../runner/model/errors.ts';
import type { Spec } from '../../runner/model/spec.ts';
import { columnOf, type PostgresConfig, postgresSchema, qualifiedName } from './schema.ts';
import { serverAt } from './url.ts';

function check(_config: PostgresConfig, spec: Spec): SpecMistake[] {
  return spec.fields
    .filter((field) => columnOf(field).includes('.'))
    .map((field) => ({
      path: ['records', 'fields', field.name],
      message: `"${columnOf(field)}" is a path, and a table is written by whole columns`,
      fix: 'manage the whole column, with `type: json`',
    }));
}

export const postgres: Adapter<PostgresConfig> = {
  schema: postgresSchema,
  check,
  capabilities: () => ({ operations: ['create', 'update', 'delete'], transactional: true }),
  resolve: (config, environment, identity) => ({
    type: 'postgres',
    address: `${serverAt(config.auth[identity].url, environment).address} ${qualifiedName(config)}`,
    actsAs: `the role in ${config.auth.write.url.secret}`,
    checksPermission: true,
  }),
  reader: async (connection) => (await import('./reader.ts')).postgresReader(connection),
  writer: async (connection) => (await import('./writer.ts')).postgresWriter(connection),
};
