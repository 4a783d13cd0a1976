import { Decimal } from 'decimal.js';

/**
 * What sources and targets hold and expressions see. Whole numbers are `bigint`, as CEL wants them;
 * a fraction that a double cannot hold is a `Decimal`.
 */
export type Data = null | boolean | string | bigint | number | Decimal | Date | Data[] | DataMap;
export type DataMap = { [name: string]: Data };

/** What a plan holds: plain JSON, in the one form that its field's type gives it. */
export type Value = null | boolean | string | number | Value[] | { [name: string]: Value };

/** Values by field name. A field that is not listed is absent, which differs from null. */
export type Values = { [field: string]: Value };

export const MAX_NESTING = 100;
/** On either side of the decimal mark. Written out, `1e999999999` would fill a gigabyte. */
export const MAX_DIGITS = 1000;

export function isMap(data: unknown): data is DataMap {
  if (typeof data !== 'object' || data === null) return false;
  const prototype = Object.getPrototypeOf(data);
  return prototype === Object.prototype || prototype === null;
}

/** Unlike `Decimal.isDecimal`, this is not fooled by a map with a key named `toStringTag`. */
export function isDecimal(data: unknown): data is Decimal {
  return data instanceof Decimal;
}

/** Whether a number's digits, with or without an exponent, are few enough to be written out. */
export function isWritable(digits: string): boolean {
  const exponent = Number(/e([+-]?\d+)$/i.exec(digits)?.[1] ?? 0);
  return digits.length + Math.abs(exponent) <= MAX_DIGITS;
}
