import { Decimal } from 'decimal.js';
import { isInteger, isSafeNumber, parse, stringify } from 'lossless-json';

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

export function isMap(data: unknown): data is DataMap {
  if (typeof data !== 'object' || data === null) return false;
  const prototype = Object.getPrototypeOf(data);
  return prototype === Object.prototype || prototype === null;
}

function parseNumber(digits: string): Data {
  if (isInteger(digits)) return BigInt(digits);
  return isSafeNumber(digits) ? Number(digits) : new Decimal(digits);
}

/** Parses JSON and keeps every digit. Throws a `SyntaxError`. */
export function parseJson(text: string): Data {
  return parse(text, null, parseNumber) as Data;
}

const decimalsAsNumbers = [{ test: Decimal.isDecimal, stringify: (value: unknown) => (value as Decimal).toFixed() }];

export function stringifyJson(data: Data): string {
  return stringify(data, null, undefined, decimalsAsNumbers) ?? 'null';
}
