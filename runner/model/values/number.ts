import { Decimal } from 'decimal.js';
import { isDecimal, isWritable, MAX_DIGITS } from '../data.ts';
import { kindOf, Misfit, type Spelling } from './spelling.ts';

const SHORT_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
/** Most amounts. With two places at most, the point cannot set off thousands. */
const SHORT_DECIMAL = /^(0|-?[1-9]\d{0,14})(?:\.(\d\d?))?$/;
export const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
const SCIENTIFIC = /^(\d+(?:[.,]\d+)?)e([+-]?\d+)$/i;

/** Digits in groups of three, with one kind of mark throughout; or in the Indian manner, 12,34,567. */
const SPELLINGS = {
  '.': /^(?<whole>\d*|[1-9]\d{0,2}([,'’\s])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d+))?$/,
  ',': /^(?<whole>\d*|[1-9]\d{0,2}([.'’\s])\d{3}(?:\2\d{3})*)(?:,(?<fraction>\d+))?$/,
};

function readWith(mark: '.' | ',', text: string): string | undefined {
  const { whole, fraction } = SPELLINGS[mark].exec(text)?.groups ?? {};
  if (!whole && !fraction) return undefined;
  return `${whole?.replace(/\D/g, '') || '0'}${fraction ? `.${fraction}` : ''}`;
}

function isWhole(digits: string): boolean {
  return !/\.\d*[1-9]/.test(digits);
}

function readMarks(text: string, { locale, mayUseDecimalComma }: Spelling, whole: boolean): string {
  if (locale?.decimal) {
    const digits = readWith(locale.decimal, text);
    if (digits) return digits;
    throw new Misfit(`is not a number with the decimal mark "${locale.decimal}"`, 'correct it, or `locale.decimal`');
  }
  const [point, comma] = [readWith('.', text), readWith(',', text)];
  const digits = point ?? comma;
  if (!digits) throw new Misfit('is not a number', 'write digits without a unit, such as 1234.5');
  if (!point || !comma || point === comma) return digits;
  // 1.234 in a decimal and 1,234 in an integer have one sensible reading, unless the file hints at the other.
  if (!mayUseDecimalComma && (whole ? !isWhole(comma) : text.includes('.'))) return point;
  throw new Misfit('has a mark that may set off decimals or thousands', 'set `locale.decimal` to "." or ","');
}

function tooLong(): Misfit {
  return new Misfit(`has more than ${MAX_DIGITS} digits`, 'correct the number');
}

function readText(text: string, spelling: Spelling, whole: boolean): string {
  if (!isWritable(text)) throw tooLong();
  const sign = /^[-−]/.test(text) ? '-' : '';
  const unsigned = text.replace(/^[-−+]/, '');
  const [, mantissa, exponent] = SCIENTIFIC.exec(unsigned) ?? [];
  if (!mantissa) return sign + readMarks(unsigned, spelling, whole);
  if (Number(exponent) <= 0) return `${sign}${mantissa.replace(',', '.')}e${exponent}`;
  throw new Misfit(
    'is in scientific notation, where a spreadsheet drops digits',
    'format the column as text or as a plain number, and export it again',
  );
}

/** The exact number that a value stands for. A double stands for its shortest spelling, so 1.005 is not 1.00499…. */
export function readNumber(data: unknown, spelling: Spelling, whole = false): Decimal {
  if (typeof data === 'string') return new Decimal(readText(data.trim(), spelling, whole));
  if (typeof data === 'number' && !(Math.abs(data) <= Number.MAX_SAFE_INTEGER)) {
    throw new Misfit('is too large for a double to hold exactly', 'compute with decimal(…)');
  }
  if (typeof data !== 'number' && typeof data !== 'bigint' && !isDecimal(data)) {
    throw new Misfit(`is ${kindOf(data)}, not a number`, "correct the value or the field's `type`");
  }
  return bounded(isDecimal(data) ? data : new Decimal(String(data)));
}

export function bounded(number: Decimal): Decimal {
  if (Math.abs(number.e) < MAX_DIGITS && number.decimalPlaces() <= MAX_DIGITS) return number;
  throw tooLong();
}

export function readInteger(data: unknown, spelling: Spelling): number | string {
  if ((typeof data === 'string' || typeof data === 'bigint') && SHORT_INTEGER.test(String(data))) return Number(data);
  const number = readNumber(data, spelling, true);
  if (!number.isInteger()) throw new Misfit('is not a whole number', 'use `type: decimal`, or round(…) it');
  const digits = number.toFixed();
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
}

export function readDecimal(data: unknown, spelling: Spelling, scale: number | undefined): string {
  const plain = typeof data === 'string' && spelling.locale?.decimal !== ',' ? SHORT_DECIMAL.exec(data) : null;
  const [, whole, fraction = ''] = plain ?? [];
  if (whole && fraction.length <= (scale ?? 2)) {
    const places = scale === undefined ? fraction.replace(/0+$/, '') : fraction.padEnd(scale, '0');
    return places ? `${whole}.${places}` : whole;
  }
  const number = readNumber(data, spelling);
  // Rounding first keeps -0.001 from becoming "-0.00".
  return scale === undefined ? number.toFixed() : number.toDecimalPlaces(scale, Decimal.ROUND_HALF_UP).toFixed(scale);
}
