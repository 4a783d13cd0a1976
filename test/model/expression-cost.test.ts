import { expect, test } from 'vitest';
import { compile } from '../../runner/model/expression.ts';

const doubling = (start, next) => {
  const binds = Array.from({ length: 40 }, (_, n) => `cel.bind(v${n + 1}, ${next.replaceAll('V', `v${n}`)}, `);
  return (end) => `cel.bind(v0, ${start}, ${binds.join('')}${end}${')'.repeat(41)}`;
};
const numbers = Array.from({ length: 3000 }, (_, n) => BigInt(n));

test.each([
  ['a loop in a loop', 'numbers.map(a, numbers.exists(b, a == null && b == null && a == b && b == a)).size()'],
  ['the same, where `||` would forgive an error', 'numbers.exists(a, text.contains(string(a))) || true'],
  ['text that doubles', doubling('"ab"', 'V + V')('v40')],
  ['text that is replaced with itself', 'text.replace("a", text)'],
  ['a small list that is huge when written', doubling('[1]', '[V, V]')('toJson(v40)')],
  ['a large pattern on long text', 'text.matches("(a|b){1000}c")'],
  ['ten thousand years of days', 'days("0001-01-01", "9999-12-31")'],
])('refuses %s', (_name, source) => {
  expect(() => compile(source)({ numbers, text: 'a'.repeat(1_000_000) })).toThrow('20,000,000 steps');
});

test('refuses a number that squares itself', () => {
  expect(() => compile(doubling('10', 'V * V')('v40'))({})).toThrow('1000 digits');
});

test('a pattern that would backtrack for ever just answers', () => {
  expect(compile('text.matches("^(a+)+$")')({ text: `${'a'.repeat(5000)}!` })).toBe(false);
});

/** Counts how often any row's id is read. */
function counted(length) {
  const counter = { reads: 0 };
  const rows = Array.from({ length }, (_, n) => ({
    get id() {
      counter.reads++;
      return BigInt(n);
    },
  }));
  return { rows, counter };
}

test.each([
  'rows.lookup("id", n) != null',
  'rows.filter(r, true).lookupAll("id", n).size() == 1',
  'n in rows.map(r, r.id)',
  'rows.map(r, r.id).sum() > n',
])('%s reads each row once, however many records ask', (source) => {
  const { rows, counter } = counted(1000);
  for (let n = 0n; n < 1000n; n++) expect(compile(source)({ rows, n })).toBe(true);
  expect(counter.reads).toBe(1000);
});

test('a remembered result is dropped when a variable changes', () => {
  const above = compile('[1, 2].map(k, numbers.filter(x, x >= n * k).size())');
  expect(above({ numbers, n: 1000n })).toEqual([2000n, 1000n]);
  expect(above({ numbers, n: 10n })).toEqual([2990n, 2980n]);
  expect(above({ numbers: numbers.slice(0, 500), n: 10n })).toEqual([490n, 480n]);
});

test('a join of two lists of 100,000 is within the limit', () => {
  const { rows } = counted(100_000);
  expect(compile('rows.map(r, rows.lookup("id", r.id).id).size()')({ rows })).toBe(100_000n);
});
