import { Decimal } from 'decimal.js';
import { describe, expect, test } from 'vitest';
import { ValueError } from '../../runner/model/errors.ts';
import { fromEvidence } from '../../runner/model/field.ts';

const comma = { locale: { decimal: ',' } };
const point = { locale: { decimal: '.' } };
const european = { mayUseDecimalComma: true };
const berlin = { timezone: 'Europe/Berlin' };

const READ = {
  string: [
    ['01067', '01067'],
    ['1e5', '1e5'],
    ['NO', 'NO'],
    [' a ', ' a '],
    ['', ''],
    [12n, '12'],
    [1e-7, '0.0000001'],
    [true, 'true'],
  ],
  integer: [
    ['42', 42],
    [' +42 ', 42],
    ['-0', 0],
    ['−7', -7],
    ['007', 7],
    ['12.0', 12],
    ['12,00', 12],
    [3, 3],
    ['1,234', 1234],
    ['1,234,567', 1234567],
    ['1.234.567', 1234567],
    ['1 234', 1234],
    ['1\u202f234', 1234],
    ["1'234", 1234],
    ['12,34,567', 1234567],
    ['1.000', 1000, comma],
    ['1,000', 1000, point],
    ['1.000', 1, point],
    ['9007199254740991', 9007199254740991],
    ['9007199254740993', '9007199254740993'],
    [2n ** 70n, '1180591620717411303424'],
  ],
  decimal: [
    ['1.50', '1.5'],
    ['1,5', '1.5'],
    ['1.234,5', '1234.5'],
    ['1,234.5', '1234.5'],
    ['1 234,5', '1234.5'],
    ['.5', '0.5'],
    ['0,125', '0.125'],
    ['1234,567', '1234.567'],
    ['1.234', '1.234'],
    ['0.125', '0.125', european],
    ['1.234', '1234', comma],
    ['1,234', '1.234', comma],
    ['1E-05', '0.00001'],
    ['-0.0', '0'],
    [0.1, '0.1'],
    [5n, '5'],
    [new Decimal('12345678901234567890.123456789'), '12345678901234567890.123456789'],
  ],
  boolean: [
    ['yes', true],
    ['TRUE', true],
    ['1', true],
    [1n, true],
    [' No ', false],
    ['f', false],
    [0, false],
  ],
  date: [
    ['2026-04-03', '2026-04-03'],
    ['2026/4/3', '2026-04-03'],
    ['31.12.2026', '2026-12-31'],
    ['12/31/2026', '2026-12-31'],
    ['4/4/2026', '2026-04-04'],
    ['3 Apr 2026', '2026-04-03'],
    ['03-APR-2026', '2026-04-03'],
    ['Friday, April 3rd, 2026', '2026-04-03'],
    ['03/04/2026', '2026-04-03', { locale: { dates: 'dmy' } }],
    ['03/04/2026', '2026-03-04', { locale: { dates: 'mdy' } }],
    ['2024-02-29', '2024-02-29'],
    ['2026-04-03 00:00:00', '2026-04-03'],
    ['2026-04-03T00:00:00+02:00', '2026-04-03'],
    [new Date('2026-04-03'), '2026-04-03'],
  ],
  datetime: [
    ['2026-06-01T11:00-04:00', '2026-06-01T15:00:00.000Z'],
    ['2026-06-01T15:00Z', '2026-06-01T15:00:00.000Z'],
    ['2026-06-01 15:00:00.123450+00', '2026-06-01T15:00:00.12345Z'],
    ['2026-06-01T15:00:00.5+0530', '2026-06-01T09:30:00.500Z'],
    ['Mon, 01 Jun 2026 15:00:00 GMT', '2026-06-01T15:00:00.000Z'],
    ['12/31/2026 12:05 AM', '2026-12-30T23:05:00.000Z', berlin],
    ['31.07.2026, 3:00 pm', '2026-07-31T13:00:00.000Z', berlin],
    ['2026-10-25T01:59', '2026-10-24T23:59:00.000Z', berlin],
    ['2026-10-25T03:00', '2026-10-25T02:00:00.000Z', berlin],
    ['2026-10-25T02:30+01:00', '2026-10-25T01:30:00.000Z', berlin],
    ['2026-01-01', '2025-12-31T18:15:00.000Z', { timezone: 'Asia/Kathmandu' }],
    ['2026-01-01 00:00', '2026-01-01T03:30:00.000Z', { timezone: 'America/St_Johns' }],
  ],
  list: [
    [
      ['b', 'a', 'b', 1n],
      ['b', 'a', 'b', 1],
    ],
    [[], []],
  ],
  set: [
    [
      ['b', 'a', 'b'],
      ['a', 'b'],
    ],
    [
      [10n, 9n, 9, '9'],
      [9, 10, '9'],
    ],
  ],
  json: [
    [
      { id: 2n ** 64n, n: 1n },
      { id: { $number: '18446744073709551616' }, n: 1 },
    ],
    [{ $number: '1' }, { $$number: '1' }],
  ],
};

const REFUSED = {
  string: [
    ['a\0', /NUL/],
    ['\ud83d', /half of a Unicode/],
    [['a'], /is a list/],
  ],
  integer: [
    ['1.23E+15', /spreadsheet/],
    ['1,23E+15', /spreadsheet/],
    ['1e5', /scientific/],
    ['1.5', /not a whole/],
    ['1.000', /locale.decimal/],
    ['1,000', /locale.decimal/],
    ['1.234', /locale.decimal/],
    ['1,234', /locale.decimal/, european],
    [2 ** 60, /double/],
    ['0x10', /not a number/],
    ['12 34', /not a number/],
    ['-', /not a number/],
    [true, /a boolean/],
    ['9'.repeat(1001), /1000 digits/],
  ],
  decimal: [
    ['1,234', /locale.decimal/],
    ['1.234', /locale.decimal/, european],
    ['1.5', /locale.decimal/, comma],
    ['1,5', /locale.decimal/, point],
    ['1,234.567,8', /not a number/],
    ['€5', /without a unit/],
    ['5%', /not a number/],
    ['NaN', /not a number/],
    [Number.NaN, /double/],
    ['1e-99999999', /1000 digits/],
  ],
  boolean: [
    ['x', /neither/],
    [2n, /neither/],
    [['1'], /neither/],
  ],
  date: [
    ['03/04/2026', /locale.dates/],
    ['03.04.2026', /locale.dates/],
    ['12/31/2026', /locale.dates/, { locale: { dates: 'dmy' } }],
    ['2026-02-29', /calendar/],
    ['0000-00-00', /calendar/],
    ['31.12.26', /four digits/],
    ['46115', /not a date/],
    [46115n, /a number/],
    ['2026-04-03T23:30:00Z', /time of day/],
    ['3 Foo 2026', /not a date/],
  ],
  datetime: [
    ['2026-06-01T15:00', /`timezone`/],
    ['2026-10-25T02:30', /ambiguous/, berlin],
    ['2026-03-29T02:30', /does not exist/, berlin],
    ['2026-04-05T01:45', /ambiguous/, { timezone: 'Australia/Lord_Howe' }],
    ['2026-06-01T24:00Z', /time of day/],
    ['2026-06-01 13:00 PM', /time of day/, berlin],
    ['2026-06-01 15:00 CST', /not a date/, berlin],
    ['2026-06-01T15:00+99:00', /not a date/],
  ],
  list: [
    ['a, b', /split\(/],
    [[{ name: 'a' }], /type: json/],
  ],
  set: [
    ['a', /split\(/],
    [['a\0'], /NUL/],
  ],
  json: [[{ '\ud800': 1n }, /half of a Unicode/]],
};

function refusal(field, data, spelling = {}) {
  try {
    return `accepted as ${fromEvidence(field, data, spelling)}`;
  } catch (error) {
    expect(error).toBeInstanceOf(ValueError);
    return `${error.message}; ${error.fix}`;
  }
}

describe.each(Object.keys(READ))('%s', (type) => {
  const field = { name: 'x', value: 'row.x', type };

  test.for(READ[type])('reads %s', ([data, expected, spelling = {}]) => {
    expect(fromEvidence(field, data, spelling)).toEqual(expected);
  });

  test.for(REFUSED[type])('refuses case %#', ([data, message, spelling]) => {
    expect(refusal(field, data, spelling)).toMatch(message);
  });
});

test.each([
  ['1.005', '1.01'],
  [1.005, '1.01'],
  ['-1.005', '-1.01'],
  ['2', '2.00'],
  ['-0.001', '0.00'],
])('rounds %s half up', (data, expected) => {
  expect(fromEvidence({ type: 'decimal', scale: 2 }, data, {})).toBe(expected);
});

test.each(['integer', 'decimal', 'boolean', 'date', 'datetime', 'list'])('a sensitive %s is never quoted', (type) => {
  expect(refusal({ type }, 'hunter2')).toContain('"hunter2"');
  expect(refusal({ type, sensitive: true }, 'hunter2')).toMatch(/^the value (?!.*hunter2)/);
});
