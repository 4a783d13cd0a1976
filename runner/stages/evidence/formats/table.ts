import type { Data } from '../../../model/data.ts';
import { InputError } from '../../../model/errors.ts';
import type { Reading } from '../../../model/source.ts';
import { type Doubt, findHeader, fold, type Mentions, nameColumns, type Row } from './header.ts';
import { MOST, tooMany } from './limits.ts';
import { closingRows, isRule, oddHeader, recordsAbove } from './strays.ts';

export interface Layout {
  header?: number;
  footer?: number;
  ragged?: boolean;
}

export type Table = Omit<Reading, 'digest'>;

/** Turns the rows that are not empty into records. Whatever may or may not be a record is refused. */
export function toTable(file: string, rows: readonly Row[], mentions: Mentions, layout: Layout): Table {
  const header = findHeader(rows, mentions, layout.header);
  if (!header) {
    const message = rows.length > 0 ? 'the header line is empty' : 'the file is empty';
    const fix = rows.length > 0 ? 'correct `header`' : 'export it again, with a header that names the columns';
    throw new InputError({ file, line: layout.header, message, fix });
  }
  const start = rows.indexOf(header);
  const body = rows.slice(start + (isRule(rows[start + 1]) ? 2 : 1), Math.max(0, rows.length - (layout.footer ?? 0)));
  const columns = [...nameColumns(file, header, mentions)];
  const used = new Map(columns.flatMap(([name, index]) => (mentions.has(fold(name)) ? [[index, name]] : [])));
  // Before the checks below, some of which look at every cell.
  if (columns.length * body.length > MOST.cells) throw tooMany(file, 'cells', MOST.cells);
  const doubts = [
    ...oddHeader(header, mentions),
    ...body.flatMap((row) => faultyCells(row, used)),
    ...(layout.header === undefined ? recordsAbove(header, rows.slice(0, start)) : []),
    ...misshapen(header, body, layout),
    ...(layout.footer === undefined ? closingRows(header, body) : []),
  ];
  if (doubts.length > 0) throw new InputError(doubts.slice(0, MOST.mistakes).map((doubt) => ({ file, ...doubt })));

  // Copying one shape is quick, and makes even `__proto__` an ordinary member.
  const shape = Object.fromEntries(columns.map(([name]) => [name, '']));
  const lines = new Map<Data, number>();
  for (const { cells, line } of body) {
    const record = { ...shape };
    for (const [name, index] of columns) record[name] = cells[index] ?? '';
    lines.set(record, line);
  }
  return {
    value: [...lines.keys()],
    columns: Object.keys(shape),
    placeOf: (row) => (lines.has(row) ? { file, line: lines.get(row) } : undefined),
  };
}

function faultyCells({ line, faults }: Row, used: ReadonlyMap<number, string>): Doubt[] {
  return [...(faults ?? [])]
    .filter(([index]) => used.has(index))
    .map(([index, { message, fix }]) => ({ line, message: `the cell in \`${used.get(index)}\` ${message}`, fix }));
}

function misshapen(header: Row, body: readonly Row[], { ragged }: Layout): Doubt[] {
  const named = header.cells.findLastIndex((title) => title.trim() !== '') + 1;
  const first = body[0]?.cells.length ?? 0;
  // Some programs end every record with a separator. In a single record, it is the sign of a shifted cell.
  const alike = body.every(({ cells }) => cells.length === first) && (first === named || body.length > 1);
  const width = alike && first >= named ? first : header.cells.length;
  return body.flatMap(({ cells, line }): Doubt | Doubt[] => {
    if (header.cells.every((title, index) => title === (cells[index] ?? ''))) {
      return { line, message: 'this row repeats the header', fix: 'remove it' };
    }
    const overflows = cells.length > named && cells.slice(named).some((cell) => cell !== '');
    if (!overflows && (ragged || cells.length === width)) return [];
    const fix = overflows
      ? 'give each column a name, put quotes around a value that holds the separator, or set `delimiter`'
      : 'correct the row; set `ragged: true` if empty cells at the end come and go, or `footer` for closing notes';
    return { line, message: `the header names ${named} columns, but this row has ${cells.length}`, fix };
  });
}
