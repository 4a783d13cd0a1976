import { type Infer, object } from '../../../model/schema.ts';
import type { Source } from '../../../model/source.ts';
import { SIZE } from '../formats/limits.ts';
import { decode, encoding } from '../formats/text.ts';
import { placesIn } from '../formats/tree.ts';
import { fileProperties, readEvidenceFile } from './file.ts';

const schema = object(
  'A YAML file. No digit of a number is lost.',
  { type: { const: 'yaml' }, ...fileProperties, encoding },
  ['type', 'path'],
);

export const yaml: Source<Infer<typeof schema>> = {
  schema,
  async read(connection) {
    const { file, bytes, digest } = await readEvidenceFile(connection, connection.config, SIZE.yaml);
    const { parseYamlFile } = await import('../formats/yaml.ts');
    const tree = parseYamlFile(file, await decode(file, bytes, connection.config.encoding));
    return { value: tree.value, digest, placeOf: placesIn(file, tree) };
  },
};
