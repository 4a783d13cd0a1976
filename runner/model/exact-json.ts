import { Decimal } from 'decimal.js';
import { isInteger, isSafeNumber, parse } from 'lossless-json';
import { type Data, type DataMap, isDecimal, isMap, isWritable, MAX_DIGITS, MAX_NESTING } from './data.ts';

/** JSON text to `Data` and back, with every digit kept. `JSON.parse` does the parsing, since it is far the quickest. */

/** Commas and opening brackets, which bound the values in JSON before it is parsed. */
const MOST_PARTS = 5_000_000;

function parseNumber(digits: string): Data {
  if (!isWritable(digits)) throw new JsonLimitError(`has a number of more than ${MAX_DIGITS} digits`);
  if (isInteger(digits)) return BigInt(digits);
  return isSafeNumber(digits) ? Number(digits) : new Decimal(digits);
}

/** JSON that may well be valid, but is past a limit. */
export class JsonLimitError extends SyntaxError {}

const [QUOTE, BACKSLASH, COLON, COMMA, MINUS, DOT, ZERO, NINE] = [0x22, 0x5c, 0x3a, 0x2c, 0x2d, 0x2e, 0x30, 0x39];
const [LIST_START, LIST_END, MAP_START, MAP_END, BIG_E, SMALL_E] = [0x5b, 0x5d, 0x7b, 0x7d, 0x45, 0x65];
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const NUMBER_LIKE = /[\d.e+-]*/iy;

/** In characters. A double holds any such number without an exponent. */
const LONGEST_SAFE_NUMBER = 15;
/** No such number reaches this, so from here on a number can stand in for one that a double misstates. */
const FIRST_STAND_IN = 1e15;

/** The library that explains mistakes takes 32 bytes for each character of text. */
const LONGEST_EXPLAINED = 8 * 2 ** 20;

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** What `JSON.parse` would hide: how many keys the text has, and the numbers that `safe` has stand-ins for. */
function scan(text: string): { keys: number; exact: Data[]; safe: string } {
  const exact: Data[] = [];
  let [keys, parts, depth, safe, copied] = [0, 0, 0, '', 0];
  for (let at = 0; at < text.length && parts <= MOST_PARTS; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) keys++;
    else if (code === COMMA) parts++;
    else if (code === LIST_END || code === MAP_END) depth--;
    else if (code === LIST_START || code === MAP_START) {
      parts++;
      if (++depth > MAX_NESTING) throw new JsonLimitError(`nests deeper than ${MAX_NESTING} levels at position ${at}`);
    } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      const start = at;
      do code = text.charCodeAt(++at);
      while ((code >= ZERO && code <= NINE) || code === DOT);
      const wholeFraction = text.charCodeAt(at - 1) === ZERO && /\.0+$/.test(text.slice(start, at));
      if (at - start > LONGEST_SAFE_NUMBER || code === BIG_E || code === SMALL_E || wholeFraction) {
        NUMBER_LIKE.lastIndex = start;
        const digits = NUMBER_LIKE.exec(text)?.[0] ?? '';
        at = start + digits.length;
        if (NUMBER.test(digits)) {
          // The space keeps a stand-in from joining what precedes it into a valid number.
          safe += `${text.slice(copied, start)} ${FIRST_STAND_IN + exact.push(parseNumber(digits)) - 1}`;
          copied = at;
        }
      }
      at--;
    }
  }
  if (parts <= MOST_PARTS) return { keys, exact, safe: safe + text.slice(copied) };
  throw new JsonLimitError(`has more than the limit of ${MOST_PARTS.toLocaleString('en')} commas and brackets`);
}

/** Counts the keys. On the way it puts the exact numbers back and turns whole ones into `bigint`, in place. */
function settle(data: Data, exact: readonly Data[]): number {
  const list = Array.isArray(data);
  if (!list && !isMap(data)) return 0;
  const container = data as DataMap;
  let keys = 0;
  for (const key of list ? data.keys() : Object.keys(data)) {
    const value = container[key] as Data;
    if (typeof value === 'object') keys += settle(value, exact);
    else if (typeof value === 'number' && Number.isInteger(value)) {
      container[key] = value < FIRST_STAND_IN ? BigInt(value) : (exact[value - FIRST_STAND_IN] as Data);
    }
    if (!list) keys++;
  }
  return keys;
}

/** Throws what is wrong with the text. The native message may quote a secret, so only its position is kept. */
function explain(text: string): never {
  if (text.length <= LONGEST_EXPLAINED) parse(text, null, String);
  try {
    JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`Unexpected text or end${/ at position \d+/.exec(String(error))?.[0] ?? ''}`);
  }
  throw new SyntaxError('Duplicate key in an object');
}

/** Parses JSON and keeps every digit. Throws a `SyntaxError`, also for a key that occurs twice in one object. */
export function parseJson(text: string): Data {
  const { keys, exact, safe } = scan(text);
  let boxed: [Data];
  try {
    boxed = [JSON.parse(safe)];
  } catch {
    return explain(text);
  }
  return settle(boxed, exact) === keys ? boxed[0] : explain(text);
}

export function stringifyJson(data: Data): string {
  if (typeof data === 'bigint') return String(data);
  if (isDecimal(data)) return data.toFixed();
  if (Array.isArray(data)) return `[${data.map(stringifyJson).join(',')}]`;
  if (!isMap(data)) return JSON.stringify(data) ?? 'null';
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${stringifyJson(value)}`).join(',')}}`;
}
