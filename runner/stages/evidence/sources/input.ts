import { extname } from 'node:path';
import { sha256 } from '../../../model/canonical.ts';
import type { Data } from '../../../model/data.ts';
import { InputError, messageOf, ValueError } from '../../../model/errors.ts';
import { stringifyJson } from '../../../model/exact-json.ts';
import { type Infer, object } from '../../../model/schema.ts';
import { type Reading, type Source, type SourceConnection, sourceProperties } from '../../../model/source.ts';
import { membersIn, mentionsOf } from '../formats/header.ts';
import { checkAgainst, compileSchema, retype, type Shape } from '../formats/input-schema.ts';
import { MEBIBYTE, SIZE, tooLarge } from '../formats/limits.ts';
import { decode } from '../formats/text.ts';
import { parseTree, placesIn, type Tree } from '../formats/tree.ts';
import { csvProperties } from './csv.ts';
import { readBounded } from './file.ts';

const schema = object(
  'What a person or an agent hands to the run: a JSON, YAML or CSV file named by `--input`, or a tool call.',
  {
    type: { const: 'input' },
    ...sourceProperties,
    schema: { type: 'object', description: 'The JSON Schema (draft 7) that the input must fit.' },
    ...csvProperties,
  },
  ['type', 'schema'],
);

type Config = Infer<typeof schema>;
type Parsed = Tree & Pick<Reading, 'digest' | 'mayUseDecimalComma' | 'garbled'>;

const FORMATS: Readonly<Record<string, 'csv' | 'yaml'>> = {
  '.csv': 'csv',
  '.tsv': 'csv',
  '.yaml': 'yaml',
  '.yml': 'yaml',
};

export const input: Source<Config> = {
  schema,
  check(config) {
    try {
      compileSchema(config.schema);
      return [];
    } catch (error) {
      const fix = error instanceof ValueError ? error.fix : 'write a JSON Schema of draft 7';
      return [{ path: ['schema'], message: messageOf(error), fix }];
    }
  },
  async read(connection) {
    const { config, spec, name, input } = connection;
    if (!input) {
      throw new InputError({ file: spec.file, message: `\`${name}\` needs input`, fix: 'pass a file with --input' });
    }
    const file = 'path' in input ? input.path : name;
    const parsed = 'path' in input ? await fromFile(file, connection) : { ...input, lineAt: () => undefined };
    checkAgainst(config.schema, file, parsed);
    return {
      ...('digest' in parsed ? parsed : { value: parsed.value, digest: digestOfValue(file, parsed.value) }),
      columns: columnsOf(config.schema),
      placeOf: placesIn(file, parsed),
    };
  },
};

function digestOfValue(name: string, value: Data): string {
  const text = stringifyJson(value);
  if (text.length > SIZE.json * MEBIBYTE) throw tooLarge(name, SIZE.json);
  return sha256(text);
}

/** Without `properties`, the schema leaves the names open. */
function columnsOf({ items }: Shape): string[] | undefined {
  if (!items?.properties || items.additionalProperties) return undefined;
  return [...new Set([...Object.keys(items.properties), ...(items.required ?? [])])];
}

async function fromFile(file: string, { config, spec }: SourceConnection<Config>): Promise<Parsed> {
  const shape: Shape = config.schema;
  const format = FORMATS[extname(file).toLowerCase()] ?? 'json';
  const { bytes, digest } = await readBounded(file, file, SIZE[format]);
  const text = await decode(file, bytes, config.encoding);
  if (format !== 'csv') {
    const { value, lineAt } = await parseTree(format, file, text);
    return { digest, value: format === 'yaml' ? retype(value, shape) : value, lineAt };
  }
  const { parseCsv } = await import('../formats/csv.ts');
  const names = columnsOf(shape) ?? [...membersIn(spec), ...(shape.items?.required ?? [])];
  const { value, placeOf, mayUseDecimalComma, garbled } = parseCsv(file, text, mentionsOf(names), config);
  const lineAt: Tree['lineAt'] = ([index]) => placeOf?.((value as Data[])[Number(index)] ?? null)?.line;
  return { digest, value: retype(value, shape), lineAt, mayUseDecimalComma, garbled };
}
