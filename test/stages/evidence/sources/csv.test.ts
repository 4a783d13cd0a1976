import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCsv } from '../../../../runner/stages/evidence/formats/csv.ts';
import { mentionsOf } from '../../../../runner/stages/evidence/formats/header.ts';
import { Rows } from '../../../../runner/stages/evidence/rows.ts';
import { connect, read, refusal } from './scratch.ts';

const clean = 'email,first_name\na@example.com,Zoë €\nb@example.com,Bo\n';
const windows1252 = Buffer.from(clean.replace('€', '\x80'), 'latin1');
const rows = [
  { email: 'a@example.com', first_name: 'Zoë €' },
  { email: 'b@example.com', first_name: 'Bo' },
];

test.each([
  ['semicolons', clean.replaceAll(',', ';')],
  ['tabs', clean.replaceAll(',', '\t')],
  ['pipes', clean.replaceAll(',', '|')],
  ['a sep= line', `sep=;\r\n${clean.replaceAll(',', ';')}`],
  ['a byte order mark', `\uFEFF${clean}`],
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['CR', clean.replaceAll('\n', '\r')],
  ['mixed line ends', clean.replace('\n', '\r\n')],
  ['no last line end', clean.trim()],
  ['empty rows', `\n,\n${clean.replace('€\n', '€\n\n , \n')},\n\n`],
  ['empty columns', clean.replace(/^(.+),(.+)$/gm, ',$1,,$2,,')],
  ['a separator after each record', clean.replace(/^(.+@.+)$/gm, '$1,')],
  ['a title', `Customers, March 2026\nExported by the shop\n\n${clean}`.replace(', March', ' March')],
  ['a title with commas over semicolons', `Customers, all, by name\n${clean.replaceAll(',', ';')}`],
  ['headers as people write them', clean.replace('email,first_name', 'E-Mail , First Name')],
  ['spaces around cells', clean.replaceAll(',', ' , ')],
  ['quotes after spaces', clean.replace(/^(.+),(.+)$/gm, '"$1", "$2" ')],
  ['cells as text formulas', clean.replace('Bo', '="Bo"').replace('Zoë €', '"=""Zoë €"""')],
  ['dashes under the header', clean.replace('\n', '\n-----,----------\n')],
  ['UTF-16', Buffer.from(`\uFEFF${clean.replaceAll(',', '\t')}`, 'utf16le')],
  ['windows-1252', windows1252, { encoding: 'windows-1252' }],
  ['a declared footer', `${clean}Total,2\nPrinted today\n`, { footer: 2 }],
  ['a declared header', `old,names\n${clean}`, { header: 2 }],
])('%s give the clean rows', async (_, content, config) => {
  expect((await read('csv', content, config)).value).toEqual(rows);
});

test.each([
  ['an empty file', '\n', /the file is empty/],
  ['windows-1252', windows1252, /^2: the text is not valid utf-8.*`encoding`/],
  ['UTF-16 without a mark', Buffer.from('email\na\n', 'utf16le'), /^1: the text is not valid utf-8/],
  ['UTF-8 declared as something else', clean, /^2: .*is UTF-8.*`encoding`/, { encoding: 'windows-1252' }],
  ['a NUL', `${clean}c,Cy\0\n`, /^4: .*a NUL character/],
  ['an unclosed quote', `${clean}c,"Cy\nd,Di\n`, /^4: a quote/],
  ['two unclosed quotes', `${clean}c,"Cy\nd,"Di\n`, /^4: a quote/],
  ['an unquoted separator', `${clean}c,Cy, Jr\n`, /^4: the header names 2 columns, but this row has 3/],
  ['a cell shifted into an empty one', 'email,first_name,note\na,Al,\nc,Cy, Jr,\n', /^3: the header names 3/],
  ['the same in the only record', 'email,first_name,note\nc,Cy, Jr,\n', /^2: the header names 3/],
  ['a cut-off row', `${clean}c@exam`, /^4: .*has 1.*`ragged: true`/],
  ['a comma in a single column', 'email\na\nb,c\n', /^3: the header names 1/],
  ['a used column twice', 'email,email\na,b\n', /^1: columns 1 and 2 could both be `email`/],
  ['two spellings of a used column', 'E-Mail,Email\na,b\n', /^1: columns 1 and 2/],
  ['two exports in one file', clean + clean, /^4: this row repeats the header/],
  ['a header sorted among the records', `a,Al\n${clean}`, /^1: .*above the header.*`header: 2`/],
  ['a row of totals', `${clean}Total,2\n`, /^4: .*`footer: 1`/],
  ['a total with a count', `${clean}Total (2 rows),\n`, /^4: .*a total.*`footer: 1`/],
  ['a total above a note', `${clean}Total,2\nConfidential,\n`, /^4: .*a total.*`footer: 2`/],
  ['a note padded to full width', `${clean},\nExported on 4 March,\n`, /^5: .*a closing note.*`footer: 1`/],
  ['a note right under the records', `${clean}Exported on 4 March,\n`, /^4: .*a closing note/],
  ['a note under names', 'first_name,email\nAl A,a\n,\nFrom the shop,\n', /^4: .*a closing note/],
  ['two exports with their marks', '\uFEFF"email"\na\n'.repeat(2), /^3: this row repeats the header/],
  ['single quotes', "'email','first_name'\n'a','Al'\n", /^1: .*single or curly quotes/],
  ['each line in one cell', clean.replace(/.+/g, '"$&"'), /^1: .*stand in one cell.*`delimiter`/],
  ['a workbook', 'PK\x03\x04\x14\0', /a workbook.*`type: xlsx`/],
  ['too many columns', `email${',a'.repeat(16_384)}`, /16,384 columns/],
  ['too many rows', `email\n${'a\n'.repeat(1_000_001)}`, /1,000,000 rows/],
])('%s is refused', async (_, content, message, config) => {
  expect(await refusal(read('csv', content, config))).toMatch(message);
});

test('cells arrive as typed', async () => {
  const { value } = await read('csv', 'zip,code,country,id,pad\n01067,1e5,NO,9007199254740993," x "\n');
  expect(value).toEqual([{ zip: '01067', code: '1e5', country: 'NO', id: '9007199254740993', pad: ' x ' }]);
});

test.each([
  ['email,first_name\na,Al\nb,\n', {}],
  ['first_name,email\nAl A,a\nBo B,\n', {}],
  ['first_name,email\nbug,a\ngood first issue,\n', {}],
  ['first_name,email\nAl,a\nTotal 5W-30,b\n', {}],
  ['first_name,email\nAl,a\nBo B.,\n', { footer: 0 }],
])('the last row of %j is a record', async (content, config) => {
  expect((await read('csv', content, config)).value).toHaveLength(2);
});

async function fieldFrom(cell, expression) {
  const uses = ['row.email', expression];
  const rows = await read('csv', `email;x\na;${cell}\n`, {}, { uses });
  const { spec } = connect('.', {}, { uses });
  return new Rows(spec, { rows }).valuesOf(rows.value[0], spec.fields, null).f1;
}

test.each([
  ['#N/A', 'row.x', /spreadsheet error #N\/A/],
  ['#WERT!', 'row.x + ".md"', /spreadsheet error #WERT!/],
  ['#DIV/0!', 'row.x', /spreadsheet error/],
  ['4,91512E+12', 'row.x', /cut short to scientific notation/],
])('the cell %s never becomes a value, unless it is quoted', async (cell, expression, message) => {
  await expect(fieldFrom(cell, expression)).rejects.toThrow(message);
  expect(await fieldFrom(`"${cell}"`, 'row.x')).toBe(cell);
  expect(await fieldFrom(cell, `row.x == "${cell}" ? "none" : row.x`)).toBe('none');
});

test('a single column is not split at what its cells hold', async () => {
  expect((await read('csv', 'email\na;b\nc;d\n')).value).toEqual([{ email: 'a;b' }, { email: 'c;d' }]);
});

test('a header alone gives no rows, and still its columns', async () => {
  expect(await read('csv', 'email,Größe\n')).toMatchObject({ value: [], columns: ['email', 'große'] });
});

test('`ragged` fills short rows with empty cells', async () => {
  expect((await read('csv', 'email,x\na\n', { ragged: true })).value).toEqual([{ email: 'a', x: '' }]);
});

test("columns take the spec's spellings, and else snake case", async () => {
  const uses = ['row["Seats (paid)"]', 'others.map(o, o.?firstName)', 'row.__proto__'];
  const { value } = await read(
    'csv',
    'Seats (paid),First name,Post Code,Note,Note,__proto__\n1,2,3,4,5,6\n',
    {},
    { uses },
  );
  expect(Object.entries(value[0]).join(' ')).toBe('Seats (paid),1 firstName,2 post_code,3 note,4 note_2,5 __proto__,6');
});

test('a row is placed by the line on which it starts', async () => {
  const { value, placeOf } = await read('csv', 'Title\r\n\r\nemail,first_name\r\na,"two\r\nlines"\r\n\r\nb,Bo\r\n');
  expect(value.map((row) => [row.first_name, placeOf(row).line])).toEqual([
    ['two\nlines', 4],
    ['Bo', 7],
  ]);
});

test.each([
  ['email,n\na,1.234\n', false],
  ['email;n\na;1.234\n', true],
  ['email,n\na,1.234\nb,"12,5"\n', true],
])('%j may use a decimal comma: %s', async (content, expected) => {
  expect((await read('csv', content)).mayUseDecimalComma).toBe(expected);
});

test('any quoted text comes back as it was written', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a ,;\t|"\n') });
  const quote = (text) => `"${text.replaceAll('"', '""')}"`;
  const table = fc.array(fc.tuple(cell, cell));
  fc.assert(
    fc.property(table, fc.constantFrom(',', ';', '\t', ', '), (pairs, delimiter) => {
      const lines = [['a', 'b', 'n'], ...pairs.map((pair, n) => [...pair.map(quote), n])];
      const text = lines.map((cells) => cells.join(delimiter)).join('\n');
      const { value } = parseCsv('file', text, mentionsOf(['b']), {});
      expect(value).toEqual(pairs.map(([a, b], n) => ({ a, b, n: String(n) })));
    }),
    { seed: 1, numRuns: 300 },
  );
});
