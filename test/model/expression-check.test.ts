import { expect, test } from 'vitest';
import { checkExpression, membersOf, variablesIn } from '../../runner/model/expression.ts';

test.each([
  ['row.a +', /not valid CEL.*character/],
  ['rows.a', /`rows` is not known here.*did you mean `row`/],
  ['active', /row.active for a column, or '"active"' for plain text/],
  ['[1].map(x, x) + [x]', /`x` is not known/],
  ['row.a.startWith("x")', /no function `startWith`.*`startsWith`/],
  ['round(1, 2, 3)', /given 3 values.*1 or 2/],
  ['row.a.groupBy("x")', /needs a variable/],
  ['row.a.matches("(?=x)")', /regular expression.*RE2/],
  ['date(row.a, "Europe/Berln")', /time zone/],
  ['01067', /leading zero/],
  [`${'('.repeat(500)}1${')'.repeat(500)}`, /not valid CEL/],
  [`${'!'.repeat(9000)}true`, /nest|not valid CEL/],
  [`1${'+1'.repeat(4900)}`, /nest|not valid CEL/],
  [`"${'x'.repeat(10_000)}"`, /10000 characters/],
])('finds mistake %#', (source, expected) => {
  const { message, fix } = checkExpression(source, ['row']);
  expect(`${message}; ${fix}`).toMatch(expected);
});

test.each(['row.a.map(x, x.b).sum() > 0.5', 'cel.bind(x, row.a, type(x) == int)', 'optional.none()'])(
  'accepts %s',
  (source) => {
    expect(checkExpression(source, ['row'])).toBeUndefined();
  },
);

test('names the variables that come from outside', () => {
  expect([...variablesIn('plan.filter(o, o.op == op).size() + cel.bind(x, y, {k: x})')]).toEqual([
    'plan',
    'op',
    'y',
    'k',
  ]);
  expect([...variablesIn('1 +')]).toEqual([]);
});

test('names the members that must exist', () => {
  const source =
    '[row.a.b, row["c d"], row.?e, row[?"f"], has(row.g) ? row.g : row.h.trim(), list.map(row, row.i), other.j]';
  expect([...membersOf(source, 'row')]).toEqual(['a', 'c d', 'h']);
  expect([...membersOf(source, 'row', 'all')]).toEqual(['a', 'c d', 'e', 'f', 'g', 'h']);
});
