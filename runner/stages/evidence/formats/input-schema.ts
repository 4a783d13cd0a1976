import { createRequire } from 'node:module';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { Decimal } from 'decimal.js';
import { canonical } from '../../../model/canonical.ts';
import { schemaPattern } from '../../../model/cel/regex.ts';
import { type Data, isMap } from '../../../model/data.ts';
import { InputError, ValueError } from '../../../model/errors.ts';
import { parseJson, stringifyJson } from '../../../model/exact-json.ts';
import { MOST, tooDeep } from './limits.ts';
import type { Path, Tree } from './tree.ts';

/** The parts of a JSON Schema that say what a record looks like. */
export interface Shape {
  type?: string | string[];
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: unknown;
}

/** Throws on an unknown keyword or format, where a misspelling would let everything through. */
export function compileSchema(schema: Shape): ValidateFunction {
  // Only a spec that takes input pays for loading these.
  const { Ajv }: typeof import('ajv') = createRequire(import.meta.url)('ajv');
  const addFormats: import('ajv-formats').FormatsPlugin = createRequire(import.meta.url)('ajv-formats');
  const ajv = new Ajv({
    allErrors: true,
    ownProperties: true,
    strictTypes: false,
    strictTuples: false,
    multipleOfPrecision: 9,
    logger: false,
    // Ajv's own patterns, `url` format and `uniqueItems` take quadratic time or worse, on what an agent sends.
    code: { regExp: Object.assign((source: string) => schemaPattern(source), { code: 'schemaPattern' }) },
  });
  addFormats(ajv, { keywords: false });
  ajv.addFormat('url', (text) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text));
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    error: { message: 'must not have duplicate items' },
    validate: (wanted: boolean, items: unknown[]) => !wanted || new Set(items.map(canonical)).size === items.length,
  });
  // Tools write `$schema` with whichever draft is newest; the keywords decide what can be checked.
  return ajv.compile({ ...schema, $schema: undefined });
}

/** CSV has no types and YAML guesses them, so there the schema decides between text, number and truth value. */
export function retype(data: Data, shape: Shape = {}): Data {
  if (Array.isArray(data)) return data.map((item) => retype(item, shape.items));
  if (isMap(data)) {
    const members = Object.entries(data).map(([name, member]) => ({ name, member, inner: shape.properties?.[name] }));
    const given = members.filter(({ member, inner }) => member !== '' || takes(inner, 'string'));
    return Object.fromEntries(given.map(({ name, member, inner }) => [name, retype(member, inner)]));
  }
  if (typeof data !== 'string') return shape.type === 'string' && data !== null ? stringifyJson(data) : data;
  if (takes(shape, 'string')) return data;
  if (/^(true|false)$/i.test(data)) return data.toLowerCase() === 'true';
  return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(data) ? parseJson(data) : data;
}

function takes(shape: Shape | undefined, type: string): boolean {
  return [shape?.type ?? type].flat().includes(type);
}

export function checkAgainst(schema: Shape, file: string, { value, lineAt }: Tree): void {
  const validate = compileSchema(schema);
  try {
    if (validate(toPlain(file, value, 0))) return;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new InputError({
      file,
      message: `the input cannot be checked: ${error.message}`,
      fix: 'shorten or correct it',
    });
  }
  throw new InputError(
    (validate.errors ?? []).slice(0, MOST.mistakes).map((error) => {
      const path = pathOf(error);
      const extra: string | undefined = error.params.additionalProperty;
      return {
        file,
        line: (extra === undefined ? undefined : lineAt([...path, extra])) ?? lineAt(path),
        message: `${error.instancePath || 'the input'} ${complaint(error)}`,
        fix: "correct the input, so that it fits the spec's `schema`",
      };
    }),
  );
}

function pathOf({ instancePath }: ErrorObject): Path {
  return instancePath
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function complaint({ keyword, params, message }: ErrorObject): string {
  if (keyword === 'additionalProperties') return `has the unknown key \`${params.additionalProperty}\``;
  if (keyword === 'enum') return `must be one of ${JSON.stringify(params.allowedValues)}`;
  if (keyword === 'const') return `must be ${JSON.stringify(params.allowedValue)}`;
  return message ?? 'does not fit';
}

/** Ajv knows only doubles. It checks this copy; the exact numbers go on. */
function toPlain(file: string, data: Data, depth: number): unknown {
  if (depth > MOST.depth) throw tooDeep(file);
  if (typeof data === 'bigint' || Decimal.isDecimal(data)) return Number(data);
  if (Array.isArray(data)) return data.map((item) => toPlain(file, item, depth + 1));
  if (!isMap(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([name, member]) => [name, toPlain(file, member, depth + 1)]));
}
