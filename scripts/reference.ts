import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { adapters } from '../adapters/index.ts';
import type { Shape } from '../runner/config/wording.ts';
import { settingsSchema } from '../runner/model/settings.ts';
import { specSchema } from '../runner/model/spec.ts';
import { sources } from '../runner/stages/evidence/sources.ts';
import { editorSchema, type Kinds, oneOfKinds } from './reference-schema.ts';
import { keyTable } from './reference-tables.ts';

const GENERATED = '<!-- `npm run reference` writes this page from the schemas. -->';
const REQUIRED = 'A key marked * is required in its mapping, and an unknown key is a mistake.';

function editorHint(name: string, up: string): string {
  return `For completion and hover text in an editor, start the file with the path to the schema that \`init\` puts in the repository:

\`\`\`yaml
# yaml-language-server: $schema=${up}.github/writepath/schema/${name}.json
\`\`\``;
}

function sections(heading: string, kinds: Kinds): string {
  return Object.entries(kinds)
    .map(
      ([type, { schema }]) => `### ${heading} \`${type}\`\n\n${(schema as Shape).description}\n\n${keyTable(schema)}`,
    )
    .join('\n\n');
}

function specPage(): string {
  return `${GENERATED}

# Spec reference

A spec is the file \`specs/<name>.yaml\`, of at most 256 KiB, 64 levels, 1,000 keys in a mapping, and 20,000 values
once aliases are written out.
${REQUIRED}
\`writepath validate\` reports every mistake with its line. A CEL value is an [expression](expressions.md), and a
duration is a number with \`ms\`, \`s\`, \`m\`, \`h\` or \`d\`. [Field types](field-types.md) says how values are read and compared.

${editorHint('spec', '../')}

## Keys

${keyTable(specSchema)}

## Evidence

These keys go under \`evidence.<name>\`.

${sections('Source', sources)}

## Targets

These keys go under \`target\`.

${sections('Target', adapters)}
`;
}

function settingsPage(): string {
  return `${GENERATED}

# Settings reference

The settings are the file \`writepath.yaml\` at the repository's root. ${REQUIRED}
Each approver needs \`id\` on GitHub and Gitea, and \`sshKey\` with plain git. A key may be listed in one role only.

${editorHint('settings', '')}

## Keys

${keyTable(settingsSchema)}
`;
}

/** Each generated file's text, by its path from the package's root. */
export function referenceFiles(): Record<string, string> {
  const { evidence, target } = specSchema.properties;
  const properties = {
    ...specSchema.properties,
    evidence: { ...evidence, additionalProperties: oneOfKinds('A source.', sources) },
    target: oneOfKinds(target.description, adapters),
  };
  return {
    'schema/spec.json': editorSchema('writepath spec', { ...specSchema, properties }),
    'schema/settings.json': editorSchema('writepath settings', settingsSchema),
    'docs/spec-reference.md': specPage(),
    'docs/settings-reference.md': settingsPage(),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(referenceFiles())) {
    const file = new URL(`../${path}`, import.meta.url);
    mkdirSync(new URL('.', file), { recursive: true });
    writeFileSync(file, text);
  }
}
