import { ValueError } from '../../../model/errors.ts';

/** What a spreadsheet saves in place of a value: a formula's error, in any language, or a long number cut short. */
const TOKEN = /#(?:N\/[AD]|NV|[¡¿]?\p{Lu}[\p{Lu}/0]{2,11}[!?])|\d(?:[.,]\d{1,15})?E\+[1-9]\d/gu;
const CELL = new RegExp(`^(?:${TOKEN.source})$`, 'u');

export function isGarbled(cell: string): boolean {
  return CELL.test(cell);
}

/** Values are checked, not cells, so that a spec can leave such a row out or put something else in the cell's place. */
export function refuseGarbled(text: string, cells: ReadonlySet<string>): void {
  const cell = text.match(TOKEN)?.find((token) => cells.has(token));
  if (cell === undefined) return;
  const [cause, cure] = cell.startsWith('#')
    ? [`the spreadsheet error ${cell}`, 'correct the formula']
    : ['a number that a spreadsheet cut short to scientific notation', 'format the column as text'];
  throw new ValueError(`the value holds ${cause}`, `${cure} and export it again, or put quotes around the cell`);
}
