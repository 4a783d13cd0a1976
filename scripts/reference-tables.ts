import type { Shape } from '../runner/config/wording.ts';

/** `{ secret: … }` and `{ env: … }` read better as values than as rows of their own. */
function referenceKey({ properties = {} }: Shape): string | undefined {
  const [key, other] = Object.keys(properties);
  return !other && (key === 'secret' || key === 'env') ? key : undefined;
}

const WORDS: Readonly<Record<string, string>> = { string: 'text', object: 'mapping' };

function valueWords(shape: Shape): string {
  const reference = referenceKey(shape);
  if (reference) return `\`{ ${reference}: NAME }\``;
  if (shape.anyOf) return [...new Set(shape.anyOf.map(valueWords))].join(' or ');
  if (shape.const !== undefined) return `\`${shape.const}\``;
  if (shape.enum) return shape.enum.map((value) => `\`${JSON.stringify(value).replaceAll('"', '')}\``).join(', ');
  if (shape.type === 'array')
    return shape.items ? `list of ${valueWords(shape.items).replace(/^(mapping|public key)$/, '$1s')}` : 'list';
  return shape.title ?? WORDS[shape.type ?? ''] ?? shape.type ?? 'any';
}

/** The mapping with named keys that a value is or holds, and the path to it. */
function innerMapping(shape: Shape, path: string): [Shape, string] | undefined {
  if (shape.properties) return shape.additionalProperties === false && !referenceKey(shape) ? [shape, path] : undefined;
  if (shape.items) return innerMapping(shape.items, `${path}[]`);
  if (typeof shape.additionalProperties === 'object') return innerMapping(shape.additionalProperties, `${path}.<name>`);
  return shape.anyOf?.map((branch) => innerMapping(branch, path)).find(Boolean);
}

function* rowsOf(shape: Shape, prefix: string, listed: Map<string, string>): Generator<string[]> {
  for (const [key, inner] of Object.entries(shape.properties ?? {})) {
    // The section's heading names the type.
    if (key === 'type' && inner.const) continue;
    const path = `${prefix}${key}`;
    const [mapping, mappingPath = ''] = innerMapping(inner, path) ?? [];
    const keys = JSON.stringify(mapping?.properties);
    const twin = listed.get(keys);
    const meaning = [inner.description, twin && `Takes the keys of \`${twin}\`.`].filter(Boolean).join(' ');
    yield [`\`${path}\`${shape.required?.includes(key) ? ' *' : ''}`, valueWords(inner), meaning];
    if (!mapping || twin) continue;
    listed.set(keys, mappingPath);
    yield* rowsOf(mapping, `${mappingPath}.`, listed);
  }
}

/** A Markdown table of every key in a schema. */
export function keyTable(schema: unknown): string {
  const rows = [['Key', 'Value', 'Meaning'], ['---', '---', '---'], ...rowsOf(schema as Shape, '', new Map())];
  return rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
}
