import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { InputError } from '../../model/errors.ts';
import type { Files } from '../files.ts';
import { schemaFolder } from '../generated.ts';
import { filesUnder, shipped } from '../shipped.ts';

const SCHEMA_LINE = '# yaml-language-server: $schema=';

export function withSchemaLine(schema: string, text: string): string {
  return `${SCHEMA_LINE}${schema}\n${text.startsWith(SCHEMA_LINE) ? text.slice(text.indexOf('\n') + 1) : text}`;
}

async function exampleNames(): Promise<string[]> {
  const paths = (await filesUnder(shipped('specs/examples'))).map((path) => path.split(sep));
  return paths.flatMap(([name = '', file]) => (file === 'spec.yaml' ? [name] : []));
}

/** The starter spec or a named example, with its sample data. */
export async function firstSpec(root: string, example: string | undefined): Promise<Files> {
  const schema = `../${schemaFolder(root)}/spec.json`;
  if (example === undefined) {
    return new Map<string, string | Buffer>([
      ['specs/starter.yaml', withSchemaLine(schema, await readFile(shipped('specs/starter.yaml'), 'utf8'))],
      ['specs/data/team.csv', await readFile(shipped('specs/data/team.csv'))],
    ]);
  }
  const names = await exampleNames();
  if (!names.includes(example)) {
    throw new InputError({
      message: `there is no example ${JSON.stringify(example)}`,
      fix: `use one of: ${names.join(', ')}`,
    });
  }
  const [from, to] = [`specs/examples/${example}/`, `specs/data/${example}/`];
  const spec = (await readFile(shipped(from, 'spec.yaml'), 'utf8')).replaceAll(from, to);
  const files: Files = new Map([[`specs/${example}.yaml`, withSchemaLine(schema, spec)]]);
  for (const path of await filesUnder(shipped(from))) {
    if (path !== 'spec.yaml' && path !== 'README.md') files.set(to + path, await readFile(shipped(from, path)));
  }
  return files;
}
