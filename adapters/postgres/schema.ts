import { duration, type Infer, object, secretSchema } from '../../runner/model/schema.ts';
import type { Field } from '../../runner/model/spec.ts';

/** The most rows that one read takes into memory. */
export const MAX_ROWS = 1_000_000;

const IDENTIFIER = '(?:"(?:[^"\\x00]|"")+"|[\\p{L}_][\\p{L}\\d_$]*)';

export const urlSchema = {
  ...secretSchema,
  description: 'The connection URL: `postgres://user:password@host:port/database`.',
} as const;

export const timeoutSchema = duration('How long one statement may run. Default: `60s`.');

export const postgresSchema = object(
  'A PostgreSQL table. A plan is written in one transaction.',
  {
    type: { const: 'postgres', description: 'The adapter.' },
    auth: object(
      'The two roles. Their URLs must name the same host, port and database.',
      {
        read: object('The role that plans and reads back.', { url: urlSchema }, ['url']),
        write: object('The role that writes.', { url: urlSchema }, ['url']),
      },
      ['read', 'write'],
    ),
    table: {
      type: 'string',
      title: 'table name',
      description: 'The table as SQL spells it, such as `sales."Order Lines"`. Without a schema it is in `public`.',
      pattern: `^(?:${IDENTIFIER}\\.)?${IDENTIFIER}$`,
    },
    timeout: timeoutSchema,
    lockTimeout: duration('How long to wait for a row or the table that someone else has locked. Default: `5s`.'),
  },
  ['type', 'auth', 'table'],
);

export type PostgresConfig = Infer<typeof postgresSchema>;

/** The table's name for SQL. It never depends on a search path, which could differ between the two roles. */
export function qualifiedName({ table }: PostgresConfig): string {
  return new RegExp(`^${IDENTIFIER}$`, 'u').test(table) ? `public.${table}` : table;
}

export function columnOf(field: Field): string {
  return field.write ?? field.name;
}
