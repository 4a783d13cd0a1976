import type { SpecMistake } from '../model/errors.ts';
import type { Field, Spec } from '../model/spec.ts';
import { suggest } from '../model/suggest.ts';

const LARGEST_SCALE = 100;
const NOT_FOR_KEYS = ['sensitive', 'context', 'createOnly', 'when'] as const;
/** A context field is shown as it is, and has no place in the target. */
const NOT_FOR_CONTEXT = ['sensitive', 'createOnly', 'read', 'write', 'encode'] as const;

export function fieldPath({ name }: Field, key?: string): string[] {
  return ['records', 'fields', name, ...(key ? [key] : [])];
}

function* checkField(field: Field): Generator<SpecMistake> {
  const { name, type, write } = field;
  const about = (key: string | undefined, fault: string, fix: string): SpecMistake => ({
    path: fieldPath(field, key),
    message: `the field \`${name}\` ${fault}`,
    fix,
  });
  if (name === '' || name === '__proto__' || /\p{C}/u.test(name))
    yield about(undefined, 'cannot have this name', 'rename it');
  if (write?.split('.').some((step) => step === '' || step === '__proto__')) {
    yield about('write', 'has a `write` path that leads nowhere', 'write names with dots between them: address.city');
  }
  if (field.scale !== undefined && type !== 'decimal') yield about('scale', 'has a scale', 'add `type: decimal`');
  if ((field.scale ?? 0) > LARGEST_SCALE)
    yield about('scale', 'has too large a scale', `give at most ${LARGEST_SCALE}`);
  if (field.ignoreCase && !['string', 'text', 'list', 'set'].includes(type)) {
    yield about('ignoreCase', `is of type ${type}, for which \`ignoreCase\` means nothing`, 'remove `ignoreCase`');
  }
  if ((type === 'string' || type === 'text') && /^\d+(?:\.\d*0|(?:\.\d+)?e[+-]?\d+)$/i.test(field.value)) {
    yield about('value', 'is text, and this number would be spelt differently', `write '"${field.value}"'`);
  }
  for (const key of field.context ? NOT_FOR_CONTEXT : []) {
    if (field[key]) yield about(key, `is only context, so it cannot have \`${key}\``, 'remove one of the two');
  }
}

function* checkKey({ document, fields, contextFields }: Spec): Generator<SpecMistake> {
  const all = [...fields, ...contextFields];
  for (const [index, name] of document.records.key.entries()) {
    const field = all.find((candidate) => candidate.name === name);
    if (!field) {
      const fix = suggest(
        name,
        fields.map((known) => known.name),
      );
      yield { path: ['records', 'key', index], message: `the key \`${name}\` is not among the fields`, fix };
      continue;
    }
    for (const key of NOT_FOR_KEYS.filter((key) => field[key])) {
      const message = `\`${name}\` is part of the key, so it cannot have \`${key}\``;
      yield { path: fieldPath(field, key), message, fix: `remove \`${key}\`, or choose another key` };
    }
    if (field.type === 'json') {
      yield {
        path: fieldPath(field, 'type'),
        message: 'a key cannot be of type json',
        fix: 'use a field for each part',
      };
    }
  }
}

/** Two fields at one path, or one inside the other, would overwrite each other in the request. */
function* checkWritePaths(fields: readonly Field[]): Generator<SpecMistake> {
  const owners = new Map(fields.toReversed().map((field) => [field.write ?? field.name, field]));
  for (const field of fields) {
    const steps = (field.write ?? field.name).split('.');
    const paths = steps.map((_, at) => steps.slice(0, at + 1).join('.'));
    const rival = paths.map((path) => owners.get(path)).find((owner) => owner && owner !== field);
    if (!rival) continue;
    const message = `the fields \`${rival.name}\` and \`${field.name}\` are written at the same place`;
    yield { path: fieldPath(field, 'write'), message, fix: 'give each its own `write` path' };
  }
}

export function* checkFields(spec: Spec): Generator<SpecMistake> {
  const all = [...spec.fields, ...spec.contextFields];
  if (all.length === 0) {
    yield { path: ['records', 'fields'], message: 'there are no fields', fix: 'list at least those of the key' };
    return;
  }
  for (const field of all) yield* checkField(field);
  yield* checkKey(spec);
  yield* checkWritePaths(spec.fields);
}
