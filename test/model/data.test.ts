import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../runner/model/exact-json.ts';

test.each([
  ['7', 7n],
  ['-0.5', -0.5],
  ['2.0', 2],
  ['1e3', 1000],
  ['9007199254740993', 9007199254740993n],
  ['0.1000000000000000000001', new Decimal('0.1000000000000000000001')],
  ['{"a:\\"":["\\\\",1,{"b":"[[:"}]}', { 'a:"': ['\\', 1n, { b: '[[:' }] }],
  ['[-12345678901234567890,1000000000000000,-1e-2,19.90,-3.00]', [-12345678901234567890n, 10n ** 15n, -0.01, 19.9, -3]],
  ['null', null],
])('reads %s', (text, expected) => {
  expect(parseJson(text)).toEqual(expected);
});

test.each(['1', '12345678901234567890'])('a key named __proto__ is a key, beside the number %s', (number) => {
  const text = `{"__proto__":{"admin":true},"n":{"__proto__":${number}}}`;
  const data = parseJson(text);
  expect(data.admin).toBeUndefined();
  expect(stringifyJson(data)).toBe(text);
});

test.each([
  ['{"a":1,"a":2}', /Duplicate key 'a'/],
  ['[{"a":1,"\\u0061":1}]', /Duplicate key/],
  ['{"a":[],"a":{},"n":1e2}', /Duplicate key/],
  ['['.repeat(101) + ']'.repeat(101), /100 levels/],
  ['1e999999999', /1000 digits/],
  ['1e-999999999', /1000 digits/],
  ['9'.repeat(1001), /1000 digits/],
  ['', /position 0/],
  ['[1-2e5]', /position 2/],
  ['--1.0', /position 1/],
  ['[1e5.3]', /position 4/],
  ['[01234567890123456789]', /position 2/],
  ['{12345678901234567890:1}', /position 1/],
  [`[2.0,"${'a'.repeat(9_000_000)}",]`, /^Unexpected text or end( at position \d+)?$/],
  ['{"a":"open', /position/],
])('refuses bad text %#', (text, message) => {
  expect(() => parseJson(text)).toThrow(message);
  expect(() => parseJson(text)).toThrow(SyntaxError);
});

test('a syntax error does not quote the text', () => {
  expect(() => parseJson('{"token": hunter2}')).toThrow(/^(?!.*hunter2).*position 10/);
});

test('maps that imitate a number class stay maps', () => {
  const text = '[{"isLosslessNumber":true,"value":"1"},{"toStringTag":"[object Decimal]"}]';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('any JSON comes back as it went in', () => {
  const survives = fc.property(fc.json({ stringUnit: 'binary', maxDepth: 4 }), (text) => {
    expect(JSON.stringify(JSON.parse(stringifyJson(parseJson(text))))).toBe(JSON.stringify(JSON.parse(text)));
  });
  fc.assert(survives, { seed: 1, numRuns: 300 });
});
