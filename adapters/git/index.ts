import type { Adapter } from '../../runner/model/adapter.ts';
import { InputError } from '../../runner/model/errors.ts';
import { checkFields } from '../files/fields.ts';
import { checkPlace, type GitConfig, placeOf, schema } from './config.ts';

export const git: Adapter<GitConfig> = {
  schema,
  check: (config, spec) => [...checkPlace(config), ...checkFields(spec)],
  capabilities: () => ({ operations: ['create', 'update', 'delete'], transactional: true }),
  resolve(config, environment) {
    const place = placeOf(config, environment);
    const mistakes = checkPlace(place).map(({ message, fix }) => ({ message, fix }));
    if (mistakes.length > 0) throw new InputError(mistakes);
    return {
      type: 'git',
      address: `${place.url}, branch ${place.branch}${place.path ? `, folder ${place.path}` : ''}`,
      actsAs: config.auth ? `the token in ${config.auth.write.token.secret}` : "the apply job's own git credentials",
      checksPermission: true,
    };
  },
  vetter: async () => (await import('../files/records.ts')).vetContent,
  reader: async (connection) => (await import('./branch.ts')).gitReader(connection),
  writer: async (connection) => (await import('./writer.ts')).gitWriter(connection),
};
