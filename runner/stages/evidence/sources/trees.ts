import { type Infer, object } from '../../../model/schema.ts';
import type { Source } from '../../../model/source.ts';
import { SIZE } from '../formats/limits.ts';
import { decode, encoding } from '../formats/text.ts';
import { parseTree, placesIn, type TreeFormat } from '../formats/tree.ts';
import { fileProperties, readEvidenceFile } from './file.ts';

function schemaFor(format: TreeFormat) {
  return object(
    `A ${format.toUpperCase()} file. No digit of a number is lost.`,
    { type: { const: format }, ...fileProperties, encoding },
    ['type', 'path'],
  );
}

export function treeSource(format: TreeFormat): Source<Infer<ReturnType<typeof schemaFor>>> {
  return {
    schema: schemaFor(format),
    async read(connection) {
      const { file, bytes, digest } = await readEvidenceFile(connection, connection.config, SIZE[format]);
      const tree = await parseTree(format, file, await decode(file, bytes, connection.config.encoding));
      return { value: tree.value, digest, placeOf: placesIn(file, tree) };
    },
  };
}
