import { ValueError } from '../errors.ts';

/** For one evaluation. A step is one part of the expression for one list element, or eight characters of text. */
const MAX_STEPS = 20_000_000;
/** For one expression over all rows. It is foreseen from the rows so far, once they have taken `SAMPLE_STEPS`. */
const MAX_TOTAL_STEPS = 2_000_000_000;
const SAMPLE_STEPS = 3 * MAX_STEPS;
const CHARACTERS_PER_STEP = 8;

/** No `||` or `exists` forgives this error, as they do others. */
export class CostError extends ValueError {}

/** Evaluation is synchronous, so one counter serves all expressions. */
let spent = 0;

export function resetCost(): void {
  spent = 0;
}

export function costSoFar(): number {
  return spent;
}

/** Charge before the work, so that a refusal comes before the memory is taken. */
export function charge(steps: number): void {
  spent += steps;
  if (spent > MAX_STEPS) throw tooCostly(MAX_STEPS, 'steps');
}

function tooCostly(limit: number, unit: string): CostError {
  return new CostError(
    `the expression takes more than ${limit.toLocaleString('en-US')} ${unit}`,
    'replace a loop inside a loop with lookup(…) or groupBy(…), or split the work into `steps`',
  );
}

export function chargeText(characters: number): void {
  charge(characters / CHARACTERS_PER_STEP);
}

/** Charges for a walk through all of a value. A list that holds one list many times is small only until it is written. */
export function chargeWalk(value: unknown): void {
  if (typeof value === 'string') chargeText(value.length);
  else if (typeof value === 'object' && value !== null) {
    const parts = Array.isArray(value) ? value : Object.values(value);
    charge(parts.length);
    for (const part of parts) chargeWalk(part);
  }
}

/** Bounds an expression that runs once for each of `rows`, and whose value is written out. */
export function overRows<A, B, T>(rows: number, evaluate: (a: A, b: B) => T): (a: A, b: B) => T {
  let [total, runs] = [0, 0];
  return (a, b) => {
    if (total > SAMPLE_STEPS && (total / runs) * rows > MAX_TOTAL_STEPS) {
      throw tooCostly(MAX_TOTAL_STEPS, 'steps for all rows');
    }
    try {
      const value = evaluate(a, b);
      if (typeof value === 'object') chargeWalk(value);
      return value;
    } finally {
      total += spent;
      runs++;
    }
  };
}
