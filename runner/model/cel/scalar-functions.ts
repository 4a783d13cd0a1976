import { Decimal } from 'decimal.js';
import { type Data, isDecimal } from '../data.ts';
import { ValueError } from '../errors.ts';
import { parseJson, stringifyJson } from '../exact-json.ts';
import { readInstant } from '../values/date.ts';
import { readInteger, readNumber } from '../values/number.ts';
import type { Spelling } from '../values/spelling.ts';
import { calculate, compareNumbers, exact, round } from './arithmetic.ts';
import { charge, chargeText, chargeWalk } from './cost.ts';
import { standard } from './library.ts';
import { type Functions, takes } from './overload.ts';
import { captures, matches } from './regex.ts';
import { ambient } from './spelling.ts';

function withMark(mark: string): Spelling {
  if (mark === '.' || mark === ',') return { locale: { decimal: mark } };
  throw new ValueError('the decimal mark is neither "." nor ","', 'give one of the two');
}

function toDecimal(value: unknown, spelling = ambient.spelling): Decimal {
  charge(15);
  return readNumber(value, spelling);
}

const standardString = standard('string', 'string(a)');

function toText(value: unknown): unknown {
  if (typeof value === 'string') return value;
  if (isDecimal(value)) return value.toFixed();
  return value instanceof Date ? readInstant(value, {}) : standardString(value);
}

function split(text: string, separator: string): string[] {
  charge(text.length / (separator ? 8 : 1));
  const parts = separator ? text.split(separator) : [...text];
  charge(parts.length);
  return parts;
}

function join(list: unknown[], separator: string): string {
  const parts = list.map((element) => String(toText(element)));
  chargeText(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function toJson(value: unknown): string {
  chargeWalk(value);
  return stringifyJson(value as Data);
}

function fromJson(text: string): Data {
  charge(text.length);
  try {
    return parseJson(text);
  } catch {
    throw new ValueError('the text is not valid JSON', 'correct the value');
  }
}

function fail(reason: string): never {
  throw new ValueError(reason, 'correct the evidence');
}

export const scalarFunctions: Functions = {
  decimal: [
    takes(['any'], (value) => toDecimal(value)),
    takes(['any', 'text'], (value, mark) => toDecimal(value, withMark(mark))),
  ],
  int: [
    takes(['number'], (number) => round(number, Decimal.ROUND_DOWN)),
    takes(['text'], (text) => BigInt(readInteger(text, ambient.spelling))),
    takes(['time'], (instant) => BigInt(Math.floor(Number(instant) / 1000))),
  ],
  double: [
    takes(['number'], (number) => exact(number).toNumber()),
    takes(['text'], (text) => toDecimal(text).toNumber()),
  ],
  string: [takes(['any'], toText)],
  round: [
    takes(['number'], (number) => round(number, Decimal.ROUND_HALF_UP)),
    takes(['number', 'int'], (number, places) => round(number, Decimal.ROUND_HALF_UP, places)),
  ],
  floor: [takes(['number'], (number) => round(number, Decimal.ROUND_FLOOR))],
  ceil: [takes(['number'], (number) => round(number, Decimal.ROUND_CEIL))],
  abs: [takes(['number'], (number) => (compareNumbers(number, 0n) < 0 ? calculate('-', 0n, number) : number))],
  matches: [takes(['text', 'text'], matches)],
  capture: [takes(['text', 'text'], (text, pattern) => captures(text, pattern).next().value)],
  captureAll: [takes(['text', 'text'], (text, pattern) => [...captures(text, pattern)])],
  split: [takes(['text', 'text'], split)],
  join: [takes(['list'], (list) => join(list, '')), takes(['list', 'text'], join)],
  replace: [takes(['text', 'text', 'text'], (text, old, fresh) => join(split(text, old), fresh))],
  toJson: [takes(['any'], toJson)],
  fromJson: [takes(['text'], fromJson)],
  fail: [takes(['text'], fail)],
  dyn: [takes(['maybe'], (value) => value)],
  hasValue: [takes(['maybe'], (value) => value !== undefined)],
  value: [takes(['any'], (value) => value)],
};
