import type { Adapter } from '../../runner/model/adapter.ts';
import { check } from './check.ts';
import { endpointOf } from './endpoint.ts';
import { type SmtpConfig, smtpSchema } from './schema.ts';

export const smtp: Adapter<SmtpConfig> = {
  schema: smtpSchema,
  check,
  capabilities: () => ({ operations: ['append'] }),
  resolve: (config, environment) => ({
    type: 'smtp',
    address: endpointOf(config, environment, 'write').address,
    actsAs: config.auth?.write ? environment.setting(config.auth.write.user) : 'a sender without a login',
    checksPermission: config.auth?.write !== undefined,
    bound: { readback: endpointOf(config, environment, 'read').address },
  }),
  async vetter(connection) {
    const { compose } = await import('./compose.ts');
    return (write) => compose(connection, write);
  },
  reader: async (connection) => (await import('./reader.ts')).smtpReader(connection),
  writer: async (connection) => (await import('./writer.ts')).smtpWriter(connection),
};
