import Papa from 'papaparse';
import { InputError } from '../../../model/errors.ts';
import { isGarbled } from './garbled.ts';
import { filled, findHeader, HEADER_SEARCH, headerScore, type Mentions, type Row } from './header.ts';
import { MOST, tooMany } from './limits.ts';
import { type Layout, type Table, toTable } from './table.ts';
import { lineCounter } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const DECLARED = /^"?sep=([,;\t|])"?[,;\t|]*$/im;
const DECIMAL_COMMA = /"[^"\w]{0,3}\d[\d.]{0,20},(\d{1,2}|\d{4,9})[^"\w]{0,3}"/;
/** How exports keep a spreadsheet from dropping the zero of 01067. */
const TEXT_FORMULA = /^="([^"]*)"$/;
const SAMPLE = 256 * 1024;

export function parseCsv(
  file: string,
  whole: string,
  mentions: Mentions,
  layout: Layout & { delimiter?: string },
): Table {
  const declared = DECLARED.exec(whole.slice(0, SAMPLE));
  // Exports that were joined each bring their byte order mark, which would hide the repeated header.
  const text = whole.slice(declared?.index === 0 ? declared[0].length : 0).replaceAll('\n\uFEFF', '\n');
  const delimiter =
    layout.delimiter ?? (declared?.index === 0 ? declared[1] : undefined) ?? guessDelimiter(text, mentions, layout);

  const rows: Row[] = [];
  checkSize(file, text, delimiter);
  const garbled = eachRow(text, delimiter, (row, broken) => {
    if (broken) {
      throw new InputError({
        file,
        line: row.line,
        message: 'a quote that opens in this row is not closed at the end of its cell',
        fix: 'close it, and write a quote inside a quoted cell as ""',
      });
    }
    if (row.cells.length > MOST.columns) throw tooMany(file, 'columns', MOST.columns);
    if (rows.push(row) > MOST.rows) throw tooMany(file, 'rows', MOST.rows);
  });
  return {
    ...toTable(file, rows, mentions, layout),
    garbled,
    mayUseDecimalComma: delimiter !== ',' || DECIMAL_COMMA.test(text),
  };
}

/** Ahead of the parser, which holds a whole row before it can be refused. */
function checkSize(file: string, text: string, delimiter: string): void {
  let [cells, width, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    if (character !== delimiter && character !== '\n') continue;
    if (++cells > MOST.cells) throw tooMany(file, 'cells', MOST.cells);
    if (!quoted) width = character === '\n' ? 0 : width + 1;
    if (width >= MOST.columns) throw tooMany(file, 'columns', MOST.columns);
  }
}

/** The header decides. Counting separators in the records would be misled by decimal commas and lists. */
function guessDelimiter(text: string, mentions: Mentions, layout: Layout): string {
  const scores = DELIMITERS.map((delimiter) => {
    const rows: Row[] = [];
    eachRow(text.slice(0, SAMPLE), delimiter, (row) => rows.push(row), (layout.header ?? 0) + 2 * HEADER_SEARCH);
    const header = findHeader(rows, mentions, layout.header);
    return header ? headerScore(header, mentions) * SAMPLE + filled(header) : 0;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

/** Skips empty rows. Spaces around a cell are layout, unless they stand inside its quotes. Gives the garbled cells. */
function eachRow(
  spaced: string,
  delimiter: string,
  visit: (row: Row, broken: boolean) => void,
  preview = 0,
): Set<string> {
  const quotedCell = new RegExp(`(?<=^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, 'gm');
  const text = (spaced.includes(' "') ? spaced.replace(quotedCell, '$1') : spaced).concat('\n');
  const lineAt = lineCounter(text);
  const garbled = new Set<string>();
  let start = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    preview,
    // Its fast mode splits the whole text before the first row, and so before any limit.
    fastMode: false,
    step({ data, errors, meta }) {
      let at = start;
      const cells = data.map((cell) => {
        const quoted = text[at] === '"';
        const end = at + (quoted ? cell.replaceAll('"', '""').length + 2 : cell.length);
        for (at = end; text[at] === ' '; ) at++;
        at++;
        const value = quoted ? cell : cell.trim();
        if (!quoted && isGarbled(value)) garbled.add(value);
        return value[0] === '=' ? value.replace(TEXT_FORMULA, '$1') : value;
      });
      const broken = errors.length > 0;
      if (broken || cells.some((cell) => cell.trim() !== '')) visit({ line: lineAt(start), cells }, broken);
      start = meta.cursor;
    },
  });
  return garbled;
}
