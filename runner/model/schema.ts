import type { FromSchema, JSONSchema } from 'json-schema-to-ts';

/** The type of the values that a JSON Schema accepts. Schemas are plain data, so that loading them costs nothing. */
export type Infer<S extends JSONSchema> = FromSchema<S, { keepDefaultedPropertiesOptional: true }>;

export type Schema = Exclude<JSONSchema, boolean>;

type ObjectSchema<P, R> = {
  type: 'object';
  description: string;
  properties: P;
  required: R;
  additionalProperties: false;
};

/** A closed object: an unknown key is a mistake. */
export function object<const P extends Record<string, unknown>, const R extends readonly (keyof P)[] = []>(
  description: string,
  properties: P,
  required?: R,
): ObjectSchema<P, R> {
  return { type: 'object', description, properties, required: (required ?? []) as R, additionalProperties: false };
}

export function mapOf<const S>(
  description: string,
  values: S,
): { type: 'object'; description: string; additionalProperties: S } {
  return { type: 'object', description, additionalProperties: values };
}

export function listOf<const S>(description: string, items: S): { type: 'array'; description: string; items: S } {
  return { type: 'array', description, items };
}

export function choice<const V extends readonly string[]>(
  description: string,
  values: V,
): { description: string; enum: V } {
  return { description, enum: values };
}

export function text(description: string): { type: 'string'; description: string; minLength: 1 } {
  return { type: 'string', description, minLength: 1 };
}

export function flag(description: string): { type: 'boolean'; description: string } {
  return { type: 'boolean', description };
}

export function count(description: string, minimum = 0): { type: 'integer'; description: string; minimum: number } {
  return { type: 'integer', description, minimum };
}

/** A CEL expression. The title marks it as one for the spec loader and the reference. */
export function cel(description: string): { type: 'string'; title: 'CEL'; description: string; minLength: 1 } {
  return { type: 'string', title: 'CEL', description, minLength: 1 };
}

export function duration(description: string): {
  type: 'string';
  title: 'duration';
  description: string;
  pattern: string;
} {
  return { type: 'string', title: 'duration', description, pattern: '^\\d{1,6}(ms|s|m|h|d)$' };
}

const variableName = { type: 'string', pattern: '^[A-Za-z_][A-Za-z0-9_]*$' } as const;

export const secretSchema = object(
  'A credential, read from the environment and never shown.',
  { secret: { ...variableName, description: 'The name of the environment variable.' } },
  ['secret'],
);

export const settingSchema = {
  description: 'Text, or `{ env: NAME }` for a public value from the environment.',
  anyOf: [
    { type: 'string' },
    object('A public value.', { env: { ...variableName, description: 'The name of the environment variable.' } }, [
      'env',
    ]),
  ],
} as const;

export type Secret = Infer<typeof secretSchema>;
export type Setting = Infer<typeof settingSchema>;
