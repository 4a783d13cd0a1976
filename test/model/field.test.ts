import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical } from '../../runner/model/canonical.ts';
import { parseJson, stringifyJson } from '../../runner/model/exact-json.ts';
import { comparable, fromEvidence, fromTarget, isWellFormed, toData } from '../../runner/model/field.ts';

const field = (type, more) => ({ name: 'x', value: 'row.x', type, ...more });
const same = (f, wanted, live) => comparable(f, fromEvidence(f, wanted, {})) === comparable(f, fromTarget(f, live, {}));

test('absent, null and empty differ', () => {
  expect([undefined, null, ''].map((data) => fromEvidence(field('string'), data, {}))).toEqual([undefined, null, '']);
  expect([undefined, null, ' '].map((data) => fromEvidence(field('integer'), data, {}))).toEqual([
    undefined,
    null,
    null,
  ]);
  expect(fromTarget(field('string'), undefined, {})).toBeNull();
});

test('`blank` says what empty text means', () => {
  expect(fromEvidence(field('string', { blank: 'keep' }), ' ', {})).toBeUndefined();
  expect(fromEvidence(field('string', { blank: 'clear' }), '', {})).toBeNull();
  expect(() => fromEvidence(field('date', { blank: 'refuse' }), '', {})).toThrow('blank');
});

test.each([
  [field('datetime'), '2026-06-01T11:00-04:00', '2026-06-01T15:00:00Z'],
  [field('set'), ['b', 'a'], ['a', 'b', 'a']],
  [field('set', { ignoreCase: true }), ['B', 'a'], ['A', 'b', 'a']],
  [field('string', { ignoreCase: true }), 'Ada@Example.com', 'ada@example.com'],
  [field('string'), '7', 7n],
  [field('string', { blank: 'clear' }), null, ''],
  [field('text'), 'a\nb', 'a\r\nb'],
  [field('integer'), 7n, '7.000'],
  [field('integer'), null, ''],
  [field('decimal'), '1500', '1.5E+3'],
  [field('decimal', { scale: 2 }), '1.005', 1.01],
  [field('json'), { a: 1n, b: 1.5 }, { b: new Decimal('1.50'), a: 1 }],
])('equal: case %#', (f, wanted, live) => {
  expect(same(f, wanted, live)).toBe(true);
});

test.each([
  [field('datetime'), '2026-06-01T15:00:00.000001Z', '2026-06-01T15:00:00Z'],
  [field('datetime'), '2026-06-01T15:00:00Z', '2026-06-01T15:00:00'],
  [field('list'), ['b', 'a'], ['a', 'b']],
  [field('list'), [], null],
  [field('list'), ['1'], [1n]],
  [field('string'), '', null],
  [field('string'), 'null', null],
  [field('string'), 'a\nb', 'a\r\nb'],
  [field('string'), '\ufffd', '\ud800'],
  [field('string'), '["a"]', ['a']],
  [field('integer'), '9007199254740993', 9007199254740992n],
  [field('integer'), 1n, 1.4],
  [field('integer'), 1234n, '1,234'],
  [field('json'), 2n ** 64n, { $number: '18446744073709551616' }],
  [field('json'), {}, { '\ud800': 1n }],
])('unequal, and the live value can still be signed: case %#', (f, wanted, live) => {
  expect(same(f, wanted, live)).toBe(false);
  expect(() => canonical(fromTarget(f, live, {}))).not.toThrow();
});

test("the evidence's locale does not apply to the target", () => {
  expect(fromTarget(field('decimal'), '1.234', { locale: { decimal: ',' }, mayUseDecimalComma: true })).toBe('1.234');
});

test('expressions see numbers as numbers, dates as text, and a misfit as it is', () => {
  expect(toData(field('integer'), 7)).toBe(7n);
  expect(toData(field('integer'), '9007199254740993')).toBe(9007199254740993n);
  expect(toData(field('decimal'), '1.50')).toEqual(new Decimal('1.5'));
  expect(toData(field('date'), '2026-04-03')).toBe('2026-04-03');
  expect(toData(field('integer'), 'many')).toBe('many');
  expect(toData(field('decimal'), null)).toBeNull();
});

test.each([
  [field('integer'), '7'],
  [field('integer'), 1.5],
  [field('integer'), 2 ** 60],
  [field('decimal'), 1.5],
  [field('decimal'), '1.50'],
  [field('decimal', { scale: 2 }), '1.005'],
  [field('string'), 7],
  [field('string'), 'a\0'],
  [field('string', { blank: 'refuse' }), ''],
  [field('boolean'), 'true'],
  [field('date'), '31.12.2026'],
  [field('datetime'), '2026-06-01T11:00:00.000-04:00'],
  [field('set'), ['b', 'a']],
  [field('list'), [['a']]],
  [field('json'), { $number: '1' }],
  [field('json'), { $number: '1e999999999' }],
  [field('json'), { $text: '"a"' }],
])('a forged value is not well formed: case %#', (f, value) => {
  expect(isWellFormed(f, value)).toBe(false);
});

test('a short amount is read as its exact number is', () => {
  const amount = fc.stringMatching(/^-?\d{1,3}(\.\d{1,2})?$/);
  const agrees = fc.property(amount, fc.constantFrom(undefined, 0, 1, 2, 4), (text, scale) => {
    const f = field('decimal', { scale });
    expect(fromEvidence(f, text, {})).toBe(fromEvidence(f, new Decimal(text), {}));
  });
  fc.assert(agrees, { seed: 2, numRuns: 300 });
});

const digits = fc.tuple(fc.bigInt(), fc.nat(30)).map(([whole, places]) => new Decimal(`${whole}e-${places}`));
const scalar = fc.oneof(fc.string(), fc.bigInt(), fc.boolean(), digits);
const instant = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('tree'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('$number', '$$number', '$text', '__proto__', 'a'), tie('tree'), { maxKeys: 2 }),
  ),
}));

test.each([
  ['string', scalar],
  ['integer', fc.bigInt()],
  ['decimal', digits],
  ['date', instant.map((date) => date.toISOString().slice(0, 10))],
  ['datetime', instant],
  ['list', fc.array(scalar)],
  ['set', fc.array(scalar)],
  ['json', tree],
])('any %s survives the plan, the wire and the readback', (type, data) => {
  const f = field(type);
  const survives = fc.property(data, (wanted) => {
    const value = JSON.parse(canonical(fromEvidence(f, wanted, {})));
    expect(isWellFormed(f, value)).toBe(true);
    const live = parseJson(stringifyJson(toData(f, value)));
    expect(comparable(f, fromTarget(f, live, {}))).toBe(comparable(f, value));
  });
  fc.assert(survives, { seed: 7, numRuns: 150 });
});
