import type { Adapter } from '../../runner/model/adapter.ts';
import { OPERATION_KINDS } from '../../runner/model/spec.ts';
import { checkTarget } from './check.ts';
import { baseUrlOf, varsOf } from './endpoint.ts';
import { type Credential, type HttpTarget, targetSchema } from './schema.ts';

/** Goes by the spec alone, since the planning job does not have the write credential. */
function describeCredential({ bearer, header, basic, oauth2 }: Credential = {}): string {
  const login = typeof basic?.username === 'object' && 'secret' in basic.username ? basic.username : undefined;
  const secret = bearer ?? header?.value ?? basic?.password ?? login ?? oauth2?.refreshToken ?? oauth2?.clientSecret;
  return secret ? `the holder of ${secret.secret}` : 'anyone (no credential)';
}

export const http: Adapter<HttpTarget> = {
  schema: targetSchema,
  check: checkTarget,
  capabilities: (config) => ({ operations: OPERATION_KINDS.filter((op) => config[op] !== undefined) }),
  resolve: (config, environment) => ({
    type: 'http',
    address: baseUrlOf(config, environment),
    actsAs: config.actsAs ?? describeCredential(config.auth?.write),
    checksPermission: config.permission !== undefined,
    ...(config.vars && { bound: varsOf(config, environment) }),
  }),
  reader: async (connection) => new (await import('./reader.ts')).HttpReader(connection),
  writer: async (connection) => (await import('./writer.ts')).httpWriter(connection),
};
