import { Decimal } from 'decimal.js';
import { isInteger, isSafeNumber, parse } from 'lossless-json';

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

function parseNumber(digits: string): Data {
  if (!isWritable(digits)) throw new SyntaxError(`a number has more than ${MAX_DIGITS} digits`);
  if (isInteger(digits)) return BigInt(digits);
  return isSafeNumber(digits) ? Number(digits) : new Decimal(digits);
}

const [QUOTE, BACKSLASH, COLON, DOT, ZERO, NINE] = [0x22, 0x5c, 0x3a, 0x2e, 0x30, 0x39];

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** What `JSON.parse` would hide: how many keys the text has, and whether a double misstates any of its numbers. */
function survey(text: string): { keys: number; plainNumbers: boolean } {
  let [keys, depth, plainNumbers] = [0, 0, true];
  for (let at = 0; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) keys++;
    else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x5b || code === 0x7b) {
      if (++depth > MAX_NESTING) throw new SyntaxError(`more than ${MAX_NESTING} levels of nesting at position ${at}`);
    } else if (code >= ZERO && code <= NINE) {
      const start = at;
      while ((code >= ZERO && code <= NINE) || code === DOT) code = text.charCodeAt(++at);
      const wholeFraction = text.charCodeAt(at - 1) === ZERO && text.slice(start, at).includes('.');
      if (at - start > 15 || code === 0x45 || code === 0x65 || wholeFraction) plainNumbers = false;
      at--;
    }
  }
  return { keys, plainNumbers };
}

/** Counts the keys. On the way it turns whole doubles into `bigint`, in place, if asked to. */
function settle(data: Data, wholeNumbers: boolean): number {
  const list = Array.isArray(data);
  if (!list && !isMap(data)) return 0;
  const container = data as DataMap;
  let keys = 0;
  for (const key of list ? data.keys() : Object.keys(data)) {
    const value = container[key] as Data;
    if (typeof value === 'object') keys += settle(value, wholeNumbers);
    else if (wholeNumbers && Number.isInteger(value)) container[key] = BigInt(value);
    if (!list) keys++;
  }
  return keys;
}

function parseNatively(text: string): Data | undefined {
  try {
    return JSON.parse(text);
  } catch {
    // The native message quotes the text, which may hold a secret. The other parser gives only the position.
    return undefined;
  }
}

/** Parses JSON and keeps every digit. Throws a `SyntaxError`, also for a key that occurs twice in one object. */
export function parseJson(text: string): Data {
  const { keys, plainNumbers } = survey(text);
  // The native parser is several times as fast, and right for most texts.
  const quick = [(plainNumbers ? parseNatively(text) : undefined) as Data];
  if (quick[0] !== undefined && settle(quick, true) === keys) return quick[0];
  const exact = parse(text, null, parseNumber) as Data;
  if (settle(exact, false) !== keys) throw new SyntaxError('Duplicate key in an object');
  return exact;
}

export function stringifyJson(data: Data): string {
  if (typeof data === 'bigint') return String(data);
  if (isDecimal(data)) return data.toFixed();
  if (Array.isArray(data)) return `[${data.map(stringifyJson).join(',')}]`;
  if (!isMap(data)) return JSON.stringify(data) ?? 'null';
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${stringifyJson(value)}`).join(',')}}`;
}
