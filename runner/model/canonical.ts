import { createHash } from 'node:crypto';
import { canonicalize } from 'json-canonicalize';
import { isMap } from './data.ts';
import { ValueError } from './errors.ts';

const LONE_SURROGATE = /\p{Surrogate}/u;
const LONG_LIST = 64;

function wellFormed(text: string): string {
  if (!LONE_SURROGATE.test(text)) return text;
  throw new ValueError('text holds half of a Unicode character, which cannot be signed', 'save it as UTF-8');
}

/** The library hands a value with a `toJSON` to `JSON.stringify`, which is much faster and keeps the keys' order. */
function asItStands(sorted: object): object {
  return { toJSON: () => sorted };
}

function sortedMap(map: Record<string, unknown>): object {
  const keys = Object.keys(map).sort();
  const copy: Record<string, unknown> = Object.hasOwn(map, '__proto__') ? Object.create(null) : {};
  let numbered = false;
  for (const key of keys) {
    if (map[key] !== undefined) copy[wellFormed(key)] = sortedCopy(map[key]);
    numbered ||= key.charCodeAt(0) <= 0x39;
  }
  // JavaScript lists keys such as "10" first and by number, whatever the order in which they were set.
  const sorted = numbered ? new Proxy(copy, { ownKeys: () => keys }) : copy;
  // The library would take a key of this name for the method, and leave the map unsorted.
  return Object.hasOwn(map, 'toJSON') ? asItStands(sorted) : sorted;
}

/** A copy, because the library mistakes an object that occurs twice for a cycle. */
function sortedCopy(value: unknown): unknown {
  if (typeof value === 'string') return wellFormed(value);
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (isMap(value)) return sortedMap(value);
  if (!Array.isArray(value)) throw new TypeError(`this ${typeof value} has no form in JSON`);
  const copy = value.map((element) => sortedCopy(element ?? null));
  return copy.length < LONG_LIST ? copy : asItStands(copy);
}

/** The RFC 8785 form of a JSON value. Undefined properties are left out, and a lone surrogate is a `ValueError`. */
export function canonical(value: unknown): string {
  return canonicalize(sortedCopy(value));
}

export function sha256(bytes: string | Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function digestOf(value: unknown): string {
  return sha256(canonical(value));
}
