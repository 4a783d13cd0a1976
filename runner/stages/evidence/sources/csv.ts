import { choice, count, flag, type Infer, object } from '../../../model/schema.ts';
import type { Source } from '../../../model/source.ts';
import { membersIn, mentionsOf } from '../formats/header.ts';
import { SIZE } from '../formats/limits.ts';
import { decode, encoding } from '../formats/text.ts';
import { fileProperties, readEvidenceFile } from './file.ts';

export const tableProperties = {
  header: count('The line that names the columns. Default: the one with the names that the spec uses.', 1),
  footer: count('How many rows at the end are not records, such as totals.'),
} as const;

export const csvProperties = {
  ...tableProperties,
  encoding,
  delimiter: choice('What separates cells. Default: what separates the names in the header.', [',', ';', '\t', '|']),
  ragged: flag('Accept rows that have fewer cells than the header, or more empty ones.'),
} as const;

const schema = object(
  'A table of text with a header. Each row is a map of strings.',
  { type: { const: 'csv' }, ...fileProperties, ...csvProperties },
  ['type', 'path'],
);

export const csv: Source<Infer<typeof schema>> = {
  schema,
  async read(connection) {
    const { config, spec } = connection;
    const { file, bytes, digest } = await readEvidenceFile(connection, config, SIZE.csv);
    const { parseCsv } = await import('../formats/csv.ts');
    const text = await decode(file, bytes, config.encoding);
    return { digest, ...parseCsv(file, text, mentionsOf(membersIn(spec)), config) };
  },
};
