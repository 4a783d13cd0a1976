import { Decimal } from 'decimal.js';
import { format, getFormatDateInfo, isDateFormat } from 'numfmt';
import type { Doubt, Row } from './header.ts';
import { MOST, tooMany } from './limits.ts';
import { type Workbook, walk } from './workbook.ts';

const DAYS_FROM_1900_TO_1904 = 1462;

const FAULTS = {
  error: { message: "holds a formula's error", fix: 'correct the formula' },
  uncomputed: { message: 'holds a formula that was never computed', fix: 'open the workbook and save it again' },
  long: {
    message: 'holds a number of more than 15 digits, of which a spreadsheet keeps only 15',
    fix: 'format the column as text, and enter the values again',
  },
  merged: { message: 'is merged with another', fix: 'unmerge it, and give each row its own value' },
} as const satisfies Record<string, Doubt>;

/** Gives the rows of one sheet after another, as text, and counts their cells against one limit. */
export function sheetReader(file: string, book: Workbook, decimalMark: string): (xml: string) => Row[] {
  const spellers = new Map<string, (value: number) => string>();
  let cells = 0;

  function spend(more: number): void {
    cells += Math.max(1, more);
    if (cells > MOST.cells) throw tooMany(file, 'cells', MOST.cells);
  }

  function textOf(type: string, style: string, text: string): string {
    if (type === 's') return book.strings[Number(text)] ?? damaged(`there is no shared text ${text}`);
    if (type === 'b') return String(text === '1' || text === 'true');
    if (type === 'd') return text.replace(/T00:00:00(\.0+)?Z?$/, '');
    if (type !== 'n' || text === '') return text;
    const pattern = book.formats[Number(style)] ?? 'General';
    const spell = spellers.get(pattern) ?? speller(pattern, book.from1904, decimalMark);
    spellers.set(pattern, spell);
    return Number.isFinite(Number(text)) ? spell(Number(text)) : damaged(`${text} is not a number`);
  }

  return (xml) => {
    const rows = new Map<number, Row>();
    let row: Row = { line: 0, cells: [] };
    let cell = { column: -1, type: 'n', style: '0', formula: false };
    walk(xml, {
      open(tag, attributes) {
        if (tag === 'row') {
          row = { line: Number(attributes().r ?? row.line + 1), cells: [] };
          cell.column = -1;
        } else if (tag === 'c') {
          const { r, t = 'n', s = '0' } = attributes();
          cell = { column: r ? position(r).column : cell.column + 1, type: t, style: s, formula: false };
        } else if (tag === 'f') cell.formula = true;
        else if (tag === 'mergeCell') markMerged(rows, attributes().ref ?? '', spend);
      },
      close(tag, result) {
        if (tag === 'row' && (row.faults || row.cells.some((value) => value.trim() !== ''))) {
          if (rows.set(row.line, row).size > MOST.rows) throw tooMany(file, 'rows', MOST.rows);
        }
        if (tag !== 'c') return;
        const { column, type, style, formula } = cell;
        const text = result ?? '';
        if (type === 'e') addFault(row, column, FAULTS.error);
        const noResult = type === 'n' ? text === '' || (text === '0' && book.uncomputed) : result === undefined;
        if (formula && noResult) addFault(row, column, FAULTS.uncomputed);
        if (type === 'n' && Math.abs(Number(text)) >= 1e15) addFault(row, column, FAULTS.long);
        if (text === '') return;
        spend(column + 1 - row.cells.length);
        while (row.cells.length < column) row.cells.push('');
        row.cells[column] = textOf(type, style, text).trim();
      },
    });
    return [...rows.values()];
  };
}

function damaged(cause: string): never {
  throw new Error(cause);
}

function position(reference: string): { column: number; line: number } {
  const [, letters = '', line] = /^([A-Z]{1,3})(\d{1,7})$/.exec(reference) ?? damaged(`${reference} is not a cell`);
  return {
    column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
    line: Number(line),
  };
}

function addFault(row: Row, column: number, fault: Doubt): void {
  row.faults = (row.faults ?? new Map()).set(column, fault);
}

/** Only the first cell of a merged range holds the value. The others would read as blank, and clear a field. */
function markMerged(rows: ReadonlyMap<number, Row>, range: string, spend: (cells: number) => void): void {
  const [first, last] = range.split(':').map(position);
  if (!first || !last) return;
  for (let line = first.line; line <= last.line; line++) {
    spend(last.column - first.column + 1);
    const row = rows.get(line);
    for (let column = first.column + Number(line === first.line); row && column <= last.column; column++) {
      addFault(row, column, FAULTS.merged);
    }
  }
}

/** Dates come in ISO form and numbers in full, whatever the sheet shows. Only leading zeros are kept. */
function speller(pattern: string, from1904: boolean, decimalMark: string): (value: number) => string {
  if (isDateFormat(pattern)) {
    const { year, month, day, hours } = getFormatDateInfo(pattern);
    if (!year && !month && !day) return (value) => format('[hh]:mm:ss', value);
    const offset = from1904 ? DAYS_FROM_1900_TO_1904 : 0;
    return (value) => format(hours ? 'yyyy-mm-dd"T"hh:mm:ss' : 'yyyy-mm-dd', value + offset);
  }
  const padded = /^[^#.,;%]*00[^#.,;%]*$/.test(pattern.replace(/"[^"]*"|\\.|\[[^\]]*\]|;@$/g, ''));
  return (value) => {
    if (Number.isSafeInteger(value)) {
      const shown = pattern === 'General' ? String(value) : format(pattern, value, { throws: false });
      // A format can also drop the sign or scale the number.
      const onlyAddsZeros = /^0\d[\d -]*$/.test(shown) && Number(shown.replace(/\D/g, '')) === value;
      return padded || onlyAddsZeros ? shown : String(value);
    }
    // A spreadsheet computes with 15 digits; the rest of a double is noise.
    return new Decimal(value.toPrecision(15)).toFixed().replace('.', decimalMark);
  };
}
