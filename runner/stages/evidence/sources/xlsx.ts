import { type Infer, object, text } from '../../../model/schema.ts';
import type { Source } from '../../../model/source.ts';
import { membersIn, mentionsOf } from '../formats/header.ts';
import { SIZE } from '../formats/limits.ts';
import { tableProperties } from './csv.ts';
import { fileProperties, readEvidenceFile } from './file.ts';

const schema = object(
  'One sheet of an Excel workbook. Each row is a map of strings, as from a CSV file.',
  {
    type: { const: 'xlsx' },
    ...fileProperties,
    ...tableProperties,
    sheet: text("The sheet's name. Default: the only visible one with columns that the spec uses."),
  },
  ['type', 'path'],
);

export const xlsx: Source<Infer<typeof schema>> = {
  schema,
  async read(connection) {
    const { config, spec } = connection;
    const { file, bytes, digest } = await readEvidenceFile(connection, config, SIZE.xlsx);
    const { parseXlsx } = await import('../formats/xlsx.ts');
    const options = { ...config, decimalMark: spec.document.locale?.decimal ?? '.' };
    return { digest, ...(await parseXlsx(file, bytes, mentionsOf(membersIn(spec)), options)) };
  },
};
