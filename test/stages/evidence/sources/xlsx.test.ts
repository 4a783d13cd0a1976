import { expect, test } from 'vitest';
import { sheetReader } from '../../../../runner/stages/evidence/formats/sheet.ts';
import { sheet, workbook } from '../../../support/workbook.ts';
import { read, refusal } from './scratch.ts';

const STYLES = { date: 1, datetime: 2, zip: 3, money: 4, time: 5 };
const number = (value, style) => `<c s="${STYLES[style] ?? 0}"><v>${value}</v></c>`;

const withCell = (cell, properties) =>
  workbook(
    {
      One: sheet([
        ['E-Mail', 'First Name'],
        ['a', cell],
      ]),
    },
    properties,
  );

test.each([
  ['shared rich text', '<c t="s"><v>0</v></c>', 'A & B\n😀'],
  ['a date', number(46083, 'date'), '2026-03-02'],
  ['a date and time', number(46083.395833333336, 'datetime'), '2026-03-02T09:30:00'],
  ['a day whose time the format hides', number(46083.5, 'date'), '2026-03-02'],
  ['a time', number(0.395833333333333, 'time'), '09:30:00'],
  ['a number padded with zeros', number(1067, 'zip'), '01067'],
  ['a whole amount', number(1234, 'money'), '1234'],
  ['an amount, unrounded', number(1234.567, 'money'), '1234.567'],
  ['15 digits', number('1.23456789012345E+14'), '123456789012345'],
  ['a small fraction', number('1E-7'), '0.0000001'],
  ["a formula's result", '<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>', '0.3'],
  ['a truth value', '<c t="b"><v>1</v></c>', 'true'],
  ['an empty cell with a style', '<c s="1"/>', ''],
])('%s is read', async (_, cell, text) => {
  expect((await read('xlsx', withCell(cell))).value).toEqual([{ email: 'a', first_name: text }]);
});

test.each([
  ['0#########', 301234567, '0301234567'],
  ['[<=99999]00000;00000\\-0000', 1067, '01067'],
  ['00.00', 5, '5'],
  ['00;00', -5, '-5'],
  ['00,', 5000, '5000'],
])('the format %s spells %d as %s', (format, value, text) => {
  const rowsOf = sheetReader('file', { formats: [format] }, '.');
  expect(rowsOf(sheet([[number(value)]]))[0].cells).toEqual([text]);
});

test('dates may count from 1904', async () => {
  const { value } = await read('xlsx', withCell(number(44621, 'date'), '<workbookPr date1904="1"/>'));
  expect(value[0].first_name).toBe('2026-03-02');
});

test('a number is spelt with the decimal mark that the spec reads', async () => {
  const { value } = await read('xlsx', withCell(number(1.234)), {}, { locale: { decimal: ',' } });
  expect(value[0].first_name).toBe('1,234');
});

test.each([
  ['an error', '<c t="e"><f>A9</f><v>#N/A</v></c>', /formula's error/],
  ['a formula without a result', '<c><f>1+1</f><v/></c>', /never computed/],
  ['a text formula without a result', '<c t="str"><f>A2</f></c>', /never computed/],
  ['a number that lost digits', number('9.00719925474099E+15'), /more than 15 digits/],
])('%s is refused, but only in a column that is used', async (_, cell, message) => {
  expect(await refusal(read('xlsx', withCell(cell)))).toMatch(
    new RegExp(`^2: the cell in \`first_name\`.*${message.source}`),
  );
  expect((await read('xlsx', withCell(cell), {}, { uses: ['row.email'] })).value).toHaveLength(1);
});

test('a 0 that stands in for a result is refused', async () => {
  const bytes = withCell('<c><f>1+1</f><v>0</v></c>', '<calcPr fullCalcOnLoad="1"/>');
  expect(await refusal(read('xlsx', bytes))).toMatch('never computed');
});

test('a merged title is skipped, and merged records are refused', async () => {
  const rows = [['Customers'], [], ['email', 'note', 'first_name'], ['a', '<c r="C4"><v>7</v></c>'], ['b']];
  const merging = (range) => read('xlsx', workbook({ One: sheet(rows, `<mergeCell ref="${range}"/>`) }));
  const { value, placeOf } = await merging('A1:C1');
  expect(value[0]).toEqual({ email: 'a', note: '', first_name: '7' });
  expect(placeOf(value[1]).line).toBe(5);
  expect(await refusal(merging('C4:C5'))).toMatch(/^5: .* is merged/);
});

test('of several sheets, it takes the one that is named or the only one that fits', async () => {
  const of = (email) => sheet([['email'], [email]]);
  const some = { Notes: sheet([['Read me']]), Old: of('old'), March: of('march') };
  const more = workbook({ ...some, April: of('april') });
  expect((await read('xlsx', workbook(some))).value).toEqual([{ email: 'march' }]);
  expect((await read('xlsx', more, { sheet: 'April' })).value).toEqual([{ email: 'april' }]);
  expect(await refusal(read('xlsx', more))).toMatch('set `sheet` to one of: Notes, Old, March, April');
  expect(await refusal(read('xlsx', more, { sheet: 'May' }))).toMatch('no sheet named May');
});

test.each([
  ['more than the limit', 2 ** 30, /larger than the limit of 256 MiB/],
  ['less than it holds', 10, /too many bytes/],
])('a part that declares %s is refused', async (_, size, message) => {
  const bytes = workbook({ One: sheet([['email']], ' '.repeat(100_000)) });
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  expect(await refusal(read('xlsx', bytes))).toMatch(message);
});

test.each([
  ['text', 'email\na\n'],
  ['a cut-off sheet', workbook({ One: sheet([['email'], ['a'], ['b']]).replace(/<row>(?!.*<row>).*/, '') })],
])('%s is no workbook', async (_, bytes) => {
  expect(await refusal(read('xlsx', bytes))).toMatch('not a readable xlsx workbook');
});
