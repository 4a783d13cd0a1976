import { MAX_NESTING } from '../../../model/data.ts';
import { InputError } from '../../../model/errors.ts';

export const MEBIBYTE = 1024 * 1024;

/** The most MiB of each format. They differ as the parsers' memory does. */
export const SIZE = { csv: 64, json: 64, yaml: 16, xlsx: 32, unzipped: 256, ics: 32, folder: 256 } as const;

export const MOST = {
  depth: MAX_NESTING,
  /** Values that YAML aliases repeat. */
  aliased: 1_000_000,
  rows: 1_000_000,
  cells: 20_000_000,
  columns: 16_384,
  /** Lines, commas and openings of collections, which bound the values in a YAML file before it is parsed. */
  yamlParts: 2_000_000,
  files: 200_000,
  commits: 200_000,
  /** Dates that a calendar's rules are tried on. */
  recurrences: 2_000_000,
  occurrences: 100_000,
  /** Of one property in a calendar. */
  parameters: 1000,
  /** Mistakes that are listed for one file. */
  mistakes: 50,
} as const;

export function tooLarge(file: string, mebibytes: number): InputError {
  return new InputError({ file, message: `this is larger than the limit of ${mebibytes} MiB`, fix: 'split it up' });
}

export function tooMany(file: string, what: string, limit: number): InputError {
  const message = `this has more than the limit of ${limit.toLocaleString('en')} ${what}`;
  return new InputError({ file, message, fix: 'narrow it down or split it up' });
}

export function tooDeep(file: string, line?: number): InputError {
  return new InputError({ file, line, message: `this nests deeper than ${MOST.depth} levels`, fix: 'flatten it' });
}

/** Whether a pattern with the `g` flag occurs more often than this. It keeps no match, as a parser would. */
export function occursMoreThan(text: string, pattern: RegExp, limit: number): boolean {
  if (text.length <= limit) return false;
  for (let count = 0; pattern.test(text); ) if (++count > limit) return true;
  return false;
}
