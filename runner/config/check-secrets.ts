import { isMap } from '../model/data.ts';
import type { SpecMistake } from '../model/errors.ts';
import { nameOf } from './wording.ts';
import type { Path } from './yaml-file.ts';

/** A long run of letters and digits, which names have not and tokens have. */
const TOKEN = /(?:^|_)(?=[A-Za-z]*\d)[A-Za-z\d]{24}/;

/** A token can pass for the name of a variable, and would then be printed as one that is not set. */
export function* checkSecrets(value: unknown, path: Path = []): Generator<SpecMistake> {
  if (typeof value === 'string' && ['secret', 'env'].includes(String(path.at(-1))) && TOKEN.test(value)) {
    yield {
      path,
      message: `${nameOf(path)} looks like a credential, and not like the name of an environment variable`,
      fix: 'revoke it, put a new one in a variable, and write that name here',
    };
  }
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* checkSecrets(item, [...path, index]);
  if (isMap(value)) for (const [key, item] of Object.entries(value)) yield* checkSecrets(item, [...path, key]);
}
