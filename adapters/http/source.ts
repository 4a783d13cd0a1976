import type { Source } from '../../runner/model/source.ts';
import { checkSource } from './check.ts';
import { type HttpSource, sourceSchema } from './schema.ts';

export const httpSource: Source<HttpSource> = {
  schema: sourceSchema,
  check: checkSource,
  read: async (connection) => (await import('./evidence.ts')).readEvidence(connection),
};
