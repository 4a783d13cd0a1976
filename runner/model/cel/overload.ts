import { type DataMap, isMap } from '../data.ts';
import { isNumeric, type Numeric } from './arithmetic.ts';

interface Kinds {
  any: unknown;
  /** Anything, or an absent value. */
  maybe: unknown;
  text: string;
  int: bigint;
  number: Numeric;
  list: unknown[];
  map: DataMap;
  /** A timestamp, or text that spells a date or an instant. */
  time: Date | string;
}

const TESTS: Record<keyof Kinds, (value: unknown) => boolean> = {
  any: (value) => value !== undefined,
  maybe: () => true,
  text: (value) => typeof value === 'string',
  int: (value) => typeof value === 'bigint',
  number: isNumeric,
  list: Array.isArray,
  map: isMap,
  time: (value) => typeof value === 'string' || value instanceof Date,
};

/** One way to call a function. A method's receiver is its first argument. */
export interface Overload {
  tests: readonly ((value: unknown) => boolean)[];
  run(...args: unknown[]): unknown;
}

export type Functions = Readonly<Record<string, readonly Overload[]>>;

export function takes<const K extends readonly (keyof Kinds)[]>(
  kinds: K,
  run: (...args: { -readonly [I in keyof K]: Kinds[K[I]] }) => unknown,
): Overload {
  return { tests: kinds.map((kind) => TESTS[kind]), run: run as Overload['run'] };
}
