import type { DataMap } from '../../runner/model/data.ts';
import type { SpecMistake } from '../../runner/model/errors.ts';
import type { Field, Spec } from '../../runner/model/spec.ts';

const SHAPE = 'write `key: [path]` and `fields: { path: …, content: { value: …, type: text } }`';

/** Each of these would let the file that is written differ from the one that was reviewed and checked. */
const NOT_FOR_PATH = ['read', 'write', 'encode', 'ignoreCase', 'sensitive'] as const;

/** A file is a record with the key `path` and the field `content`. */
export function checkFields({ fields, keyFields }: Spec): SpecMistake[] {
  const mistakes = fields.flatMap(checkField);
  if (keyFields.map(({ name }) => name).join() !== 'path') {
    mistakes.push({ path: ['records', 'key'], message: 'the key of a file is its path', fix: SHAPE });
  }
  if (!fields.some(({ name }) => name === 'content')) {
    mistakes.push({ path: ['records', 'fields'], message: 'a file needs the field content', fix: SHAPE });
  }
  return mistakes;
}

function checkField(field: Field): SpecMistake[] {
  const path = ['records', 'fields', field.name];
  if (field.name !== 'path' && field.name !== 'content') {
    const fix = 'make it part of `content`, or only show it with `context: true`';
    return [{ path, message: `a file has a path and a content, but no ${field.name}`, fix }];
  }
  if (field.type !== 'string' && field.type !== 'text') {
    return [{ path: [...path, 'type'], message: `the ${field.name} of a file is text`, fix: SHAPE }];
  }
  const unfit = field.name === 'path' ? NOT_FOR_PATH : (['write'] as const);
  return unfit
    .filter((option) => field[option])
    .map((option) => ({
      path: [...path, option],
      message: `${option} does not apply to the ${field.name} of a file`,
      fix: `remove \`${option}\``,
    }));
}

export function pathOf({ path }: DataMap): string {
  return typeof path === 'string' ? path : '';
}
