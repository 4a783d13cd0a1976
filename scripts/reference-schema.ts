import type { Shape } from '../runner/config/wording.ts';

export type Kinds = Readonly<Record<string, { schema: unknown }>>;

/** With `if` and `then`, an editor offers only the keys of the type that is written. */
export function oneOfKinds(description: string, kinds: Kinds): object {
  return {
    type: 'object',
    description,
    required: ['type'],
    properties: { type: { description: 'The kind.', enum: Object.keys(kinds) } },
    allOf: Object.entries(kinds).map(([type, { schema }]) => ({
      if: { required: ['type'], properties: { type: { const: type } } },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's own keyword
      then: schema,
    })),
  };
}

function forEditor(_key: string, value: Shape | null): unknown {
  if (typeof value?.description !== 'string') return value;
  // The loader takes a bare `true`, `5` or `null` for an expression.
  const bare = value.title === 'CEL' && { type: ['string', 'number', 'boolean', 'null'] };
  return { ...value, ...bare, markdownDescription: value.description };
}

export function editorSchema(title: string, schema: object): string {
  return `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', title, ...schema }, forEditor, 2)}\n`;
}
