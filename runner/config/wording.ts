import type { ErrorObject } from 'ajv';
import type { SpecMistake } from '../model/errors.ts';
import { nearest, suggest } from '../model/suggest.ts';
import type { Path } from './yaml-file.ts';

/** The parts of a JSON Schema that the runner's own schemas use. */
export interface Shape {
  type?: string;
  title?: string;
  description?: string;
  const?: unknown;
  enum?: readonly string[];
  pattern?: string;
  minimum?: number;
  properties?: Readonly<Record<string, Shape>>;
  required?: readonly string[];
  additionalProperties?: Shape | boolean;
  items?: Shape;
  anyOf?: readonly Shape[];
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: 'text',
  object: 'a mapping',
  array: 'a list',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** Longer than any key of ours, and shorter than most tokens. */
const LONGEST_SHOWN_KEY = 24;

export function nameOf(path: Path): string {
  const name = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return name ? `\`${name.slice(1)}\`` : 'the file';
}

function expected(shape: Shape): string {
  if (shape.anyOf) return [...new Set(shape.anyOf.map(expected))].join(' or ');
  if (shape.enum)
    return `one of ${shape.enum.map((value) => (/^[\w.-]{2,}$/.test(value) ? value : JSON.stringify(value))).join(', ')}`;
  if (shape.const !== undefined) return String(shape.const);
  if (shape.title === 'CEL') return 'an expression';
  if (shape.title) return `a ${shape.title}`;
  return TYPE_WORDS[shape.type ?? ''] ?? 'a value';
}

function example(shape: Shape): string {
  if (shape.anyOf) return shape.anyOf.map(example).join(' or ');
  if (shape.title === 'duration') return 'a number and a unit: 500ms, 10s, 5m, 72h or 7d';
  if (shape.title === 'public key') return 'the public half that `writepath keygen` prints';
  if (shape.type === 'array') return '[a, b]';
  if (shape.type !== 'object') return expected(shape);
  const keys = (shape.required ?? []).map(
    (key) => `${key}: ${key === 'secret' || key === 'env' ? 'VARIABLE_NAME' : '…'}`,
  );
  return keys.length > 0 ? `{ ${keys.join(', ')} }` : '{ key: value }, or {} for an empty one';
}

function wrongValue(path: Path, shape: Shape, data: unknown): SpecMistake {
  const takesExpression = [shape, ...(shape.anyOf ?? [])].some(({ title }) => title === 'CEL');
  const meant = typeof data === 'string' && shape.enum && nearest(data, shape.enum);
  let fix = meant ? `did you mean \`${meant}\`?` : `write ${example(shape)}`;
  if (takesExpression && data && typeof data === 'object')
    fix = 'put single quotes around an expression that starts with [ or {';
  if (shape.title === 'public key' && typeof data === 'string' && data.length > 80) {
    fix = 'this looks like a secret key: make a new pair with `writepath keygen`, and list only its public half';
  }
  return {
    path,
    message: `${nameOf(path)} ${data === null || data === '' ? 'is empty, but ' : ''}must be ${expected(shape)}`,
    fix,
  };
}

function unknownKey(path: Path, shape: Shape, key: string, value: unknown): SpecMistake {
  const what = key.length > LONGEST_SHOWN_KEY ? 'an unknown key' : `the unknown key \`${key}\``;
  const cutOff = value === null && /[^\w-]/.test(key);
  return {
    path: [...path, key],
    message: `${nameOf(path)} has ${what}`,
    fix: cutOff
      ? 'inside { }, put quotes around a value with a comma, and a space after each colon'
      : suggest(key, Object.keys(shape.properties ?? {})),
  };
}

/** One of ajv's errors in plain words. It never quotes a value, which may be a pasted secret. */
export function worded({ keyword, params, parentSchema, data, message }: ErrorObject, path: Path): SpecMistake {
  const shape = (parentSchema ?? {}) as Shape;
  const name = nameOf(path);
  switch (keyword) {
    case 'additionalProperties':
      return unknownKey(path, shape, params.additionalProperty, Object(data)[params.additionalProperty]);
    case 'required': {
      const key: string = params.missingProperty;
      const fix = `add \`${key}\`, as ${expected(shape.properties?.[key] ?? {})}`;
      return { path: [...path, key], message: `${name} lacks \`${key}\``, fix };
    }
    case 'pattern':
      if (shape.title) return wrongValue(path, shape, data);
      return ['secret', 'env'].includes(String(path.at(-1)))
        ? { path, message: `${name} must be the name of an environment variable`, fix: 'write the name, not the value' }
        : { path, message: `${name} is not in the right form`, fix: `make it match ${shape.pattern}` };
    case 'type':
    case 'enum':
    case 'const':
    case 'anyOf':
    case 'minLength':
      return wrongValue(path, shape, data);
    case 'minItems':
    case 'minProperties':
      return { path, message: `${name} is empty`, fix: `give it at least ${params.limit}` };
    case 'maxProperties':
      return { path, message: `${name} has too many keys`, fix: `keep ${params.limit}` };
    case 'uniqueItems':
      return { path: [...path, params.j], message: `${name} lists the same thing twice`, fix: 'remove one' };
    default:
      return { path, message: `${name} ${message}`, fix: 'correct the value' };
  }
}
