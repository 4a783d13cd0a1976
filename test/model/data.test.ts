import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../runner/model/data.ts';

test.each([
  ['7', 7n],
  ['-0.5', -0.5],
  ['2.0', 2],
  ['1e3', 1000],
  ['9007199254740993', 9007199254740993n],
  ['0.1000000000000000000001', new Decimal('0.1000000000000000000001')],
  ['{"a:\\"":["\\\\",1,{"b":"[[:"}]}', { 'a:"': ['\\', 1n, { b: '[[:' }] }],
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
