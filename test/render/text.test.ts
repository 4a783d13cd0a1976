import fc from 'fast-check';
import { expect, test } from 'vitest';
import { code, inert, literal, visible } from '../../runner/render/text.ts';
import { inMarkdown, inPlainText, show } from '../../runner/render/values.ts';
import { expectInert, expectInertOnTerminal, hostile, parse, textOf } from './samples.ts';

test.each([
  ['Zoë Müller 東京 😀', 'Zoë Müller 東京 😀'],
  ['a\r\nb\tc', 'a\\r\\nb\\tc'],
  ['\u001b[31mred', '\\u001b[31mred'],
  ['abc\u202edef\u200b', 'abc\\u202edef\\u200b'],
  ['\u{e0041}', '\\udb40\\udc41'],
  ['  ::error::x', '  \\u003a:error::x'],
  ['std::map', 'std::map'],
  ['a ##[error]', 'a ##\\u005berror]'],
])('inert(%j)', (text, expected) => expect(inert(text)).toBe(expected));

test('every character that Unicode calls ignorable, a control or an odd space is made visible', () => {
  const everything = Array.from({ length: 0xe1000 }, (_, point) => String.fromCodePoint(point)).join(' ');
  expect(visible(everything)).not.toMatch(/[\p{Default_Ignorable_Code_Point}\p{Bidi_Control}\p{Cc}\p{Cs}]|[^\S ]/u);
});

test('any text is inert on a terminal, and its literal gives it back', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expectInertOnTerminal(inert(text));
      const shown = inert(literal(text));
      expect(/^".*"$/.test(shown) ? JSON.parse(shown) : shown).toBe(text);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a GFM parser reads any text back from a table cell and from prose, and finds nothing else', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const shown = code(literal(text));
      const markdown = `| a | b |\n| - | - |\n| ${shown} | end |\n\n${shown} and **${shown}** end`;
      expectInert(markdown);
      const [table, paragraph] = parse(markdown).children;
      expect(table.children[1].children.map(textOf)).toEqual([literal(text), 'end']);
      expect(textOf(paragraph)).toBe(`${literal(text)} and ${literal(text)} end`);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('values that differ look different', () => {
  const values = [
    undefined,
    null,
    '',
    ' ',
    '""',
    'null',
    '(null)',
    '_null_',
    'a',
    'a ',
    ' a',
    '"a "',
    'a\n',
    'a\\n',
    'a b',
    'a  b',
    'a\u00a0b',
  ];
  for (const print of [inMarkdown, inPlainText])
    expect(new Set(values.map((value) => print(show(value, { type: 'string' })))).size).toBe(values.length);
});

test('a cut is bounded, marked, and leaves no half character', () => {
  expect(code('ab😀', 3)).toBe('`ab`…');
  expect(code('@'.repeat(1000), 120).length).toBeLessThan(360);
});
