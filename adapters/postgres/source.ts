import { choice, count, type Infer, listOf, object, text } from '../../runner/model/schema.ts';
import { type Source, sourceProperties } from '../../runner/model/source.ts';
import { timeoutSchema, urlSchema } from './schema.ts';

const schema = object(
  'The rows of a SQL query, run in a read-only transaction.',
  {
    type: { const: 'postgres', description: 'The kind of source.' },
    url: urlSchema,
    query: text('One `SELECT` statement.'),
    parameters: listOf('The values of `$1`, `$2` and so on.', choice('A day.', ['window.from', 'window.to'])),
    maxRows: count('More rows than this are an error. Default: 1,000,000.', 1),
    timeout: timeoutSchema,
    ...sourceProperties,
  },
  ['type', 'url', 'query'],
);

export type QueryConfig = Infer<typeof schema>;

export const postgresSource: Source<QueryConfig> = {
  schema,
  check: ({ parameters = [] }, spec) =>
    parameters.length > 0 && !spec.document.window
      ? [{ path: ['parameters'], message: 'the spec has no window', fix: 'add one, such as `window: { back: 7 }`' }]
      : [],
  read: async (connection) => (await import('./query.ts')).runQuery(connection),
};
