import { Decimal } from 'decimal.js';
import { type Data, isMap, isWritable, MAX_NESTING, type Value } from '../data.ts';
import { compareText } from '../order.ts';
import { readInstant } from './date.ts';
import { PLAIN_NUMBER, readNumber } from './number.ts';
import { kindOf, Misfit } from './spelling.ts';

/**
 * What plain JSON cannot carry becomes a map with one key: `$number` for digits past a double's, and `$text` for a
 * target's text with half a character in it. A user's map that looks like either gets one more `$`.
 */
const TAG = /^\$+(?:number|text)$/;
const BROKEN = /\p{Surrogate}/u;
const UNWRITABLE = /[\0\p{Surrogate}]/u;

export function checkedText(text: string): string {
  if (!UNWRITABLE.test(text)) return text;
  throw new Misfit('holds a NUL or half of a Unicode character', 'remove it, or save the source as UTF-8');
}

function numberForm(data: Data): Value {
  const exact = readNumber(data, {});
  const double = exact.toNumber() + 0;
  return Math.abs(double) <= Number.MAX_SAFE_INTEGER && exact.equals(double) ? double : { $number: exact.toFixed() };
}

function keptText(text: string): Value {
  return BROKEN.test(text) ? { $text: JSON.stringify(text) } : text;
}

/** The plan's form of any data. Text that cannot be written is refused in a wanted value, and kept in a live one. */
export function jsonForm(data: Data, origin: 'wanted' | 'live', depth = 0): Value {
  if (data === null || typeof data === 'boolean') return data;
  if (typeof data === 'string') return origin === 'wanted' ? checkedText(data) : keptText(data);
  if (origin === 'live' && typeof data === 'number' && !(Math.abs(data) <= Number.MAX_SAFE_INTEGER)) {
    return Number.isFinite(data) ? numberForm(new Decimal(data)) : { $number: String(data) };
  }
  if (kindOf(data) === 'a number') return numberForm(data);
  if (data instanceof Date) return readInstant(data, {});
  if (depth >= MAX_NESTING) throw new Misfit(`has more than ${MAX_NESTING} levels of nesting`, 'flatten it');
  if (Array.isArray(data)) return data.map((element) => jsonForm(element, origin, depth + 1));
  if (!isMap(data)) throw new Misfit(`is ${kindOf(data)}`, 'turn it into text or a number');
  const entries = Object.entries(data);
  if (origin === 'live' && entries.some(([key]) => BROKEN.test(key))) {
    const pairs = entries.sort(([a], [b]) => compareText(a, b));
    return { $text: JSON.stringify(jsonForm(pairs, origin, depth + 1)) };
  }
  return Object.fromEntries(
    entries.map(([key, value]) => [
      entries.length === 1 && TAG.test(key) ? `$${key}` : origin === 'wanted' ? checkedText(key) : key,
      jsonForm(value, origin, depth + 1),
    ]),
  );
}

export function isPlainNumber(value: Value | undefined): value is string {
  return typeof value === 'string' && PLAIN_NUMBER.test(value) && isWritable(value);
}

export function fromJsonForm(value: Value): Data {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(fromJsonForm);
  const entries = Object.entries(value);
  const { $number: digits } = value;
  if (entries.length === 1 && isPlainNumber(digits)) return digits.includes('.') ? new Decimal(digits) : BigInt(digits);
  const escaped = (key: string) => entries.length === 1 && key.startsWith('$$') && TAG.test(key);
  return Object.fromEntries(entries.map(([key, inner]) => [escaped(key) ? key.slice(1) : key, fromJsonForm(inner)]));
}
