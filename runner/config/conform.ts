import type { ErrorObject } from 'ajv';
import { isMap } from '../model/data.ts';
import type { SpecMistake } from '../model/errors.ts';
import type { Schema } from '../model/schema.ts';
import { nearest } from '../model/suggest.ts';
import { validatorFor } from '../model/validator.ts';
import { type Shape, worded } from './wording.ts';
import type { Path, YamlFile } from './yaml-file.ts';

function stepsOf({ instancePath }: ErrorObject): Path {
  const steps = instancePath.split('/').slice(1);
  return steps.map((step) =>
    /^(?:0|[1-9]\d?\d?)$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~'),
  );
}

function errorsIn(schema: Schema, value: unknown): ErrorObject[] {
  const validate = validatorFor(schema);
  return validate(value) ? [] : (validate.errors ?? []);
}

/** Of an `anyOf`, only the branch that the author evidently meant is worth reporting. */
function narrowed(errors: readonly ErrorObject[]): ErrorObject[] {
  const kept: ErrorObject[] = [];
  for (const error of errors) {
    if (error.keyword !== 'anyOf') {
      kept.push(error);
      continue;
    }
    // Ajv lists the errors of the branches just before that of the `anyOf`.
    const isOutside = ({ schemaPath }: ErrorObject) => !schemaPath.startsWith(`${error.schemaPath}/`);
    const isElsewhere = ({ instancePath }: ErrorObject) => !`${instancePath}/`.startsWith(`${error.instancePath}/`);
    const inner = kept.splice(kept.findLastIndex((earlier) => isOutside(earlier) || isElsewhere(earlier)) + 1);
    const branches = (error.schema as unknown[]).map((_, index) =>
      inner.filter(({ schemaPath }) => schemaPath.startsWith(`${error.schemaPath}/${index}/`)),
    );
    const wrongKind = ({ keyword, instancePath }: ErrorObject) =>
      instancePath === error.instancePath && ['type', 'const', 'enum'].includes(keyword);
    const [meant] = branches.filter((branch) => !branch.some(wrongKind)).sort((a, b) => a.length - b.length);
    kept.push(...(meant?.length ? meant : [error]));
  }
  return kept;
}

/** A misspelt key is one mistake, not an unknown key and a missing one. */
function isMisspelt({ keyword, params, data, parentSchema }: ErrorObject): boolean {
  const known = Object.keys(parentSchema?.properties ?? {});
  const isClosed = parentSchema?.additionalProperties === false;
  const meansIt = (key: string) => !known.includes(key) && nearest(key, known) === params.missingProperty;
  return keyword === 'required' && isClosed && Object.keys(Object(data)).some(meansIt);
}

/** Where text is expected, a bare `5` or `true` is taken as it was typed. */
function restoreText(yaml: YamlFile, value: unknown, base: Path, error: ErrorObject): void {
  if (error.keyword !== 'type' || error.params.type !== 'string') return;
  const steps = stepsOf(error);
  const source = yaml.sourceAt([...base, ...steps]);
  const isBare =
    error.data === null ? source === 'null' && error.parentSchema?.title === 'CEL' : typeof error.data !== 'object';
  const last = steps.pop();
  if (!isBare || !source || last === undefined) return;
  steps.reduce((parent, step) => parent[step], Object(value))[last] = source;
}

interface Conformity {
  mistakes: SpecMistake[];
  /** Whether a path lies in a part that has a mistake, so that more about it would only be noise. */
  isFaulty(path: Path): boolean;
}

/** Checks the part of the file at `base` against its schema. */
export function conform(yaml: YamlFile, value: unknown, schema: Schema, base: Path = []): Conformity {
  const first = errorsIn(schema, value);
  for (const error of first) restoreText(yaml, value, base, error);
  const errors = first.length > 0 ? narrowed(errorsIn(schema, value)) : [];
  const mistakes = errors.map((error) => ({ error, mistake: worded(error, [...base, ...stepsOf(error)]) }));
  const faulty = new Set(mistakes.map(({ mistake }) => mistake.path.join('\n')));
  return {
    mistakes: mistakes.filter(({ error }) => !isMisspelt(error)).map(({ mistake }) => mistake),
    isFaulty: (path) => faulty.has('') || path.some((_, at) => faulty.has(path.slice(0, at + 1).join('\n'))),
  };
}

/**
 * A value of the schema's shape, with stand-ins for what is wrong or missing. The checks that follow the schema's can
 * then run on a faulty file, and the author learns of all mistakes at once.
 */
export function repaired(value: unknown, shape: Shape, required = true): unknown {
  if (shape.anyOf) {
    const branch = shape.anyOf.find(({ type }) => (type === 'object') === isMap(value));
    return repaired(value, branch ?? {}, required);
  }
  if (shape.type === 'object' && (required || isMap(value))) {
    const map = isMap(value) ? value : {};
    const entries = [...new Set([...Object.keys(map), ...(shape.required ?? [])])].map((key) => {
      const own = shape.properties && Object.hasOwn(shape.properties, key) ? shape.properties[key] : undefined;
      const inner = own ?? shape.additionalProperties ?? true;
      if (typeof inner === 'boolean') return [key, inner ? map[key] : undefined];
      return [key, repaired(map[key], inner, !own || Boolean(shape.required?.includes(key)))];
    });
    return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
  }
  if (shape.type === 'array' && Array.isArray(value)) return value.map((item) => repaired(item, shape.items ?? {}));
  const fits =
    shape.enum?.includes(value as string) ?? typeof value === (shape.type ?? 'integer').replace('integer', 'number');
  if (fits && shape.type !== 'object') return value;
  if (!required) return undefined;
  return shape.type === 'array' ? [] : (shape.const ?? shape.enum?.[0] ?? 'null');
}
