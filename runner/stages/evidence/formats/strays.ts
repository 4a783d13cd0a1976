import { type Doubt, filled, fold, type Mentions, type Row } from './header.ts';

const TOTAL_WORD = '(grand |sub)?total[es]?|total général|totaal|sum|somme|(gesamt)?summe|gesamt(ergebnis|betrag)?';
const TOTAL = new RegExp(`^(${TOTAL_WORD})( ?[:(].*| \\d+( .*)?)?$`, 'i');
/** More than a name has: punctuation, a number or five words. */
const PROSE = /[.:©]|\b\d+\b|( \S+){4}/;
const FOREIGN_QUOTES = /^['‘“„].*['’”“]$/;

/** Names are matched without their punctuation, so these would find their columns and leave the values wrong. */
export function oddHeader({ cells, line }: Row, mentions: Mentions): Doubt[] {
  const isUsed = (title: string) => mentions.has(fold(title));
  if (cells.some((title) => FOREIGN_QUOTES.test(title) && isUsed(title))) {
    return [{ line, message: 'the header has single or curly quotes', fix: 'quote cells with " throughout the file' }];
  }
  if (cells.some(isUsed) || !cells.some((title) => title.split(/[,;\t|]/).filter(isUsed).length > 1)) return [];
  const fix = 'correct `delimiter`, or split the text into columns in the spreadsheet and save it again';
  return [{ line, message: "the columns' names all stand in one cell", fix }];
}

/** The line of dashes that database shells and Markdown draw under a header. */
export function isRule(row: Row | undefined): boolean {
  return row?.cells.every((cell) => /^(:?-{2,}:?)?$/.test(cell)) === true && filled(row) > 0;
}

export function recordsAbove(header: Row, above: readonly Row[]): Doubt[] {
  const width = filled(header);
  const record = above.find((row) => filled(row) >= Math.min(width, 3) && 2 * filled(row) > width);
  if (!record) return [];
  const message = `this looks like a record, but stands above the header on line ${header.line}`;
  return [{ line: record.line, message, fix: `move it down, or set \`header: ${header.line}\` to ignore it` }];
}

/** Totals and notes under the records. A spreadsheet pads them to the full width, so that they would read as records. */
export function closingRows(header: Row, body: readonly Row[]): Doubt[] {
  const start = body.findLastIndex((row) => !isTotal(row) && (filled(row) > 1 || filled(header) === 1)) + 1;
  const records = body.slice(0, start);
  // A lone cell is a note if an empty row sets it off, or if it is prose in a column where no record has a space.
  const [last, next] = [records.at(-1), body[start]];
  const setOff = last && next && next.line > last.line + last.cells.join().split('\n').length;
  const spaced = (column: number) => records.some(({ cells }) => cells[column]?.includes(' '));
  const isTerse = header.cells.map((_, column) => last && next && !spaced(column));
  const isNote = ({ cells }: Row) =>
    cells.some((cell, column) => cell.includes(' ') && (setOff || (isTerse[column] && PROSE.test(cell))));
  const first = body.findIndex((row, index) => index >= start && (isTotal(row) || isNote(row)));
  const row = body[first];
  if (!row) return [];
  const fix = `set \`footer: 0\` if it is a record, or \`footer: ${body.length - first}\` to ignore it and what follows`;
  return [{ line: row.line, message: `this row looks like a ${isTotal(row) ? 'total' : 'closing note'}`, fix }];
}

function isTotal({ cells }: Row): boolean {
  return TOTAL.test(cells.find((cell) => cell !== '') ?? '');
}
