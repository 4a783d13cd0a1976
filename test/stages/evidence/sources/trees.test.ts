import { Decimal } from 'decimal.js';
import { expect, test } from 'vitest';
import { read, refusal } from './scratch.ts';

test('YAML codes arrive as typed', async () => {
  const text =
    '%YAML 1.1\n---\n[01067, 1e5, 1.10, NO, 0x1F, +49301, 12:30, 2026-03-02, .5, 9007199254740993, 1.5, true, ~]';
  const codes = ['01067', '1e5', '1.10', 'NO', '0x1F', '+49301', '12:30', '2026-03-02', '.5'];
  expect((await read('yaml', text)).value).toEqual([...codes, 9007199254740993n, 1.5, true, null]);
});

test('YAML anchors and merges work, and keys stay text', async () => {
  const { value } = await read('yaml', '- &base { plan: pro, 007: a }\n- { <<: *base, plan: free, __proto__: x }\n');
  expect(Object.entries(value[1]).join(' ')).toBe('plan,free 007,a __proto__,x');
});

test('YAML that only looks like a slip is read', async () => {
  const text = 'a: 1 #checked\nb: x # note\nc: { "d": , e: "1,5" }\nf: “Al” or “Bo”\ng: |\n  x\n  - y\n';
  const expected = { a: 1n, b: 'x', c: { d: null, e: '1,5' }, f: '“Al” or “Bo”', g: 'x\n- y\n' };
  expect((await read('yaml', text)).value).toEqual(expected);
});

test('JSON keeps every digit, and survives a byte order mark', async () => {
  const { value } = await read('json', '\uFEFF[9007199254740993,\r\n0.12345678901234567890123]');
  expect(value).toEqual([9007199254740993n, new Decimal('0.12345678901234567890123')]);
});

test.each([
  ['json', '{"note": "a [\\" ,",\n"rows": [\n{"9": [1, 2], "1": {}},\n\n{"a": 2}]}'],
  ['yaml', 'note: a\nrows:\n  - a: 1\n\n  - a: 2\n'],
])('a row of %s is placed by its line', async (type, text) => {
  const { value, placeOf } = await read(type, text);
  expect(value.rows.map((row) => placeOf(row).line)).toEqual([3, 5]);
});

const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(10)}]`).join('\n');
const tower = Array.from({ length: 120 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join('\n');

test.each([
  ['json', 'nothing', '', /the file is empty/],
  ['json', 'a last comma', '[\n1,\n]', /^3: this is not valid JSON/],
  ['json', 'a value on each line', '{"a":1}\n{"a":2}', /^2: this is not valid JSON/],
  ['json', 'a repeated key', '{"a": 1,\n"a": 2}', /^2: .*Duplicate key/],
  ['json', 'too many values', `[${'[],'.repeat(2_500_000)}1]`, /5,000,000 commas/],
  ['json', 'deep nesting', '['.repeat(100_000), /deeper than 100/],
  ['yaml', 'nothing', '# later\n', /the file is empty/],
  ['yaml', 'tabs', 'a:\n\tb: 1\n', /^2: this is not valid YAML.*a tab/],
  ['yaml', 'a no-break space', '- a: 1\n  b:\u00A02\n  c: 3\n', /line 2 has a tab or a no-break space/],
  ['yaml', 'a forgotten dash', '- a: 1\n  a: 2\n', /^2: the key `a` is repeated/],
  ['yaml', 'two documents', '- 1\n---\n- 2\n', /^3: a second document/],
  ['yaml', 'text that reads as a tag', 'a: !important note\n', /^1: `!important` reads as a tag/],
  ['yaml', 'a value that reads as a comment', '- a: 1\n  colour: #ff0000\n', /^2: .*comment.*quotes/],
  ['yaml', 'a value that a comment cuts off', 'room: Hall #2\n', /^1: .*comment.*quotes/],
  ['yaml', 'a word that a comment cuts off', 'note: ask in #sales\n', /^1: .*comment.*quotes/],
  ['yaml', 'a comma in a value', '- { a: 1 }\n- { name: Lovelace, Ada }\n', /^2: .*key without a value.*comma/],
  ['yaml', 'a decimal comma', '{ price: 1,5, n: 1 }', /^1: .*key without a value/],
  ['yaml', 'no space after a colon', '{ a: 1, zip:2 }', /^1: .*space after each colon/],
  ['yaml', 'text that reads as an anchor', 'a: &x 1\nb: *x\nname: &Co Ltd\n', /^3: `&Co` reads as an anchor/],
  ['yaml', 'curly quotes', 'a: 1\nzip: “01067”\n', /^2: curly quotes/],
  ['yaml', 'an item that is indented too far', '- a\n  - b\n', /^1: .*indented too far/],
  ['yaml', 'too many values', `[${'1,'.repeat(2_000_001)}]`, /2,000,000 lines, commas/],
  ['yaml', 'a circle', '&a [*a]', /no anchor ends before \*a/],
  ['yaml', 'multiplying aliases', `a0: &a0 x\n${laughs}`, /repeated by aliases/],
  ['yaml', 'nesting through aliases', `a0: &a0 x\n${tower}`, /deeper than 100/],
  ['yaml', 'deep nesting', '['.repeat(100_000), /deeper than 100/],
  ['yaml', 'deep blocks', '- '.repeat(100_000), /deeper than 100/],
])('%s with %s is refused', async (type, _, text, message) => {
  expect(await refusal(read(type, text))).toMatch(message);
});
