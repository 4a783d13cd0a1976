import { InputError, messageOf } from '../../../model/errors.ts';
import { findHeader, headerScore, type Mentions, type Row } from './header.ts';
import { sheetReader } from './sheet.ts';
import { type Layout, type Table, toTable } from './table.ts';
import { openWorkbook } from './workbook.ts';

interface Options extends Layout {
  sheet?: string;
  /** Numbers are spelt as the spec's `locale` will read them. */
  decimalMark: string;
}

export async function parseXlsx(file: string, bytes: Buffer, mentions: Mentions, options: Options): Promise<Table> {
  const rows = await chosenRows(file, bytes, mentions, options).catch((error) => {
    if (error instanceof InputError) throw error;
    throw new InputError({
      file,
      message: `this is not a readable xlsx workbook: ${messageOf(error)}`,
      fix: 'save it as "Excel Workbook (.xlsx)" without a password, or use `type: csv` for text',
    });
  });
  return {
    ...toTable(file, rows, mentions, { ...options, ragged: true }),
    mayUseDecimalComma: rows.some(({ cells }) => cells.some((cell) => /^-?\d[\d.]*,\d\d?$/.test(cell))),
  };
}

/** The named sheet, or else the only one that could be meant. */
async function chosenRows(file: string, bytes: Buffer, mentions: Mentions, options: Options): Promise<Row[]> {
  const book = await openWorkbook(file, bytes);
  const rowsOf = sheetReader(file, book, options.decimalMark);
  const wanted = book.sheets.filter(({ name, hidden }) => (options.sheet ? name === options.sheet : !hidden));
  const all: Row[][] = [];
  for (const sheet of wanted) all.push(rowsOf(await sheet.xml()));
  const fitting = all.filter((rows) => {
    const header = findHeader(rows, mentions, options.header);
    return header && headerScore(header, mentions) > 1;
  });
  const [only, rival] = fitting.length > 0 ? fitting : all;
  if (only && !rival) return only;
  throw new InputError({
    file,
    message: options.sheet ? `there is no sheet named ${options.sheet}` : 'it is not clear which sheet is meant',
    fix: `set \`sheet\` to one of: ${book.sheets.map(({ name }) => name).join(', ')}`,
  });
}
