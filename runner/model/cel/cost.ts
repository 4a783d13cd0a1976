import { ValueError } from '../errors.ts';

/** For one evaluation. A step is one part of the expression for one list element, or eight characters of text. */
export const MAX_STEPS = 20_000_000;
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
  if (spent <= MAX_STEPS) return;
  throw new CostError(
    `the expression takes more than ${MAX_STEPS.toLocaleString('en-US')} steps`,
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
