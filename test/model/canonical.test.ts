import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical, digestOf } from '../../runner/model/canonical.ts';
import { ValueError } from '../../runner/model/errors.ts';

const ESCAPES = { '"': '\\"', '\\': '\\\\', '\b': '\\b', '\f': '\\f', '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const escaped = (c) => ESCAPES[c] ?? (c < ' ' ? `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}` : c);
const utf16 = (text) => Buffer.from(text, 'utf16le').swap16();

/** RFC 8785, section 3.2, with neither the library nor JSON.stringify. */
function reference(value) {
  if (typeof value === 'string') return `"${[...value].map(escaped).join('')}"`;
  if (value === null || typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(reference).join(',')}]`;
  const entries = Object.entries(value).sort(([a], [b]) => Buffer.compare(utf16(a), utf16(b)));
  return `{${entries.map(([key, inner]) => `${reference(key)}:${reference(inner)}`).join(',')}}`;
}

const text = fc.string({ unit: 'binary', maxLength: 4 });
const key = fc.oneof(
  text,
  fc.constantFrom('toJSON', '__proto__', 'constructor', '10', '9', '-1', '', 'a', '😀', '\ufb33'),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.double({ noNaN: true, noDefaultInfinity: true }), fc.boolean(), fc.constant(null)),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie('json')), { maxLength: 5 }).map(Object.fromEntries),
  ),
}));

test('agrees with an independent RFC 8785 for any value, in short lists and long ones', () => {
  const agrees = fc.property(json, fc.constantFrom(1, 70), (value, length) => {
    expect(canonical(value)).toBe(reference(value));
    expect(canonical(Array(length).fill(value))).toBe(reference(Array(length).fill(value)));
  });
  fc.assert(agrees, { seed: 8785, numRuns: 400 });
});

test('spells numbers as ECMAScript does', () => {
  expect(canonical([1e30, 4.5, 2e-3, 1e-27, -0, 1e21])).toBe('[1e+30,4.5,0.002,1e-27,0,1e+21]');
});

test('sorts a map with a key named toJSON', () => {
  expect(canonical({ z: 1, toJSON: 'x', 9: 0, 10: 0 })).toBe('{"10":0,"9":0,"toJSON":"x","z":1}');
});

test('an object that occurs twice is no cycle', () => {
  const shared = { x: 1 };
  expect(canonical({ a: shared, ab: shared })).toBe('{"a":{"x":1},"ab":{"x":1}}');
});

test('leaves out undefined properties', () => {
  expect(canonical({ 1: undefined, b: undefined, a: 1 })).toBe('{"a":1}');
  expect(digestOf({ a: 1, b: undefined })).toBe(digestOf({ a: 1 }));
});

test.each(['\ud800', { '\udc00': 1 }, [{ a: 'x\ud83d' }]])('refuses the lone surrogate in %j', (value) => {
  expect(() => canonical([value])).toThrow(ValueError);
});

test.each([Number.NaN, Number.POSITIVE_INFINITY, 1n, new Map(), new Date(0)])('refuses %s', (value) => {
  expect(() => canonical({ value })).toThrow('has no form in JSON');
});
