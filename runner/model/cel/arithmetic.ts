import { Decimal } from 'decimal.js';
import { isDecimal, MAX_DIGITS } from '../data.ts';
import { ValueError } from '../errors.ts';
import { bounded } from '../values/number.ts';
import { charge } from './cost.ts';

export type Numeric = bigint | number | Decimal;
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

/** Sums and products keep every digit. A quotient has as many as IEEE 754's decimal128. */
const Exact = Decimal.clone({ precision: 4 * MAX_DIGITS });
const Quotient = Decimal.clone({ precision: 34 });
const LARGEST = 10n ** BigInt(MAX_DIGITS);

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'bigint' || typeof value === 'number' || isDecimal(value);
}

export function exact(number: Numeric): Decimal {
  charge(5);
  return new Exact(typeof number === 'bigint' ? String(number) : number);
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  if (isDecimal(a) || isDecimal(b)) return exact(a).comparedTo(exact(b));
  if (Number.isNaN(a) || Number.isNaN(b)) throw new ValueError('NaN has no order', 'correct the value');
  return a < b ? -1 : Number(a > b);
}

function divide(a: bigint, b: bigint): bigint {
  if (a % b === 0n) return a / b;
  // CEL would make 20 / 60 nothing at all, and that would be signed and written.
  throw new ValueError(
    'dividing these whole numbers would drop the remainder',
    'write 60.0 in place of 60 to keep the fraction, and floor(…) around it to drop it',
  );
}

const WHOLE: Record<ArithmeticOperator, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': divide,
  '%': (a, b) => a % b,
};

const FRACTIONAL: Record<ArithmeticOperator, (a: Decimal, b: Decimal) => Decimal> = {
  '+': (a, b) => a.plus(b),
  '-': (a, b) => a.minus(b),
  '*': (a, b) => a.times(b),
  '/': (a, b) => Quotient.div(a, b),
  '%': (a, b) => a.modulo(b),
};

/** All kinds of number mix, and fractions are computed in decimal: 0.1 + 0.2 is 0.3. */
export function calculate(operator: ArithmeticOperator, a: Numeric, b: Numeric): Numeric {
  if ((operator === '/' || operator === '%') && compareNumbers(b, 0n) === 0) {
    throw new ValueError('division by zero', 'test the divisor first');
  }
  if (typeof a === 'bigint' && typeof b === 'bigint') {
    const whole = WHOLE[operator](a, b);
    if (whole < LARGEST && whole > -LARGEST) return whole;
  }
  const [left, right] = [bounded(exact(a)), bounded(exact(b))];
  charge(left.d.length * right.d.length);
  const result = bounded(FRACTIONAL[operator](left, right));
  const double = result.toNumber();
  const fits = !isDecimal(a) && !isDecimal(b) && Math.abs(double) <= Number.MAX_SAFE_INTEGER && result.equals(double);
  return fits ? double : new Decimal(result);
}

/** Without places the result is a whole number. */
export function round(number: Numeric, rounding: Decimal.Rounding, places?: bigint): Numeric {
  if (places !== undefined && (places < 0n || places > MAX_DIGITS)) {
    throw new ValueError('the number of places is out of range', `give 0 to ${MAX_DIGITS}`);
  }
  const rounded = bounded(exact(number)).toDecimalPlaces(Number(places ?? 0), rounding);
  return places === undefined ? BigInt(rounded.toFixed()) : new Decimal(rounded);
}
