import { isDecimal, isMap } from '../data.ts';
import { ValueError } from '../errors.ts';
import type { SpecDocument } from '../spec.ts';

/** What settles the spellings that could be read in two ways. */
export interface Spelling extends Pick<SpecDocument, 'timezone' | 'locale'> {
  mayUseDecimalComma?: boolean;
}

/** Says what is wrong with a value without quoting it. Only the caller knows whether the value may be shown. */
export class Misfit extends ValueError {
  constructor(
    readonly fault: string,
    fix: string,
  ) {
    super(`the value ${fault}`, fix);
  }
}

/** The kind of a value, for a message. */
export function kindOf(data: unknown): string {
  if (data === undefined) return 'an absent value';
  if (data === null) return 'null';
  if (typeof data === 'string') return 'text';
  if (typeof data === 'boolean') return 'a boolean';
  if (typeof data === 'bigint' || typeof data === 'number' || isDecimal(data)) return 'a number';
  if (data instanceof Date) return 'a timestamp';
  if (Array.isArray(data)) return 'a list';
  return isMap(data) ? 'a map' : 'a duration, type or bytes';
}
