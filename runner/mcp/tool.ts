import type { Tool as Definition } from '@modelcontextprotocol/sdk/types.js';
import type { Runtime } from '../commands/command.ts';
import type { Data } from '../model/data.ts';
import { InputError } from '../model/errors.ts';
import { compareText } from '../model/order.ts';
import { checkAgainst } from '../stages/evidence/formats/input-schema.ts';
import { parseJsonFile } from '../stages/evidence/formats/json.ts';
import type { Answer } from './answer.ts';

/** What one call of a tool has to work with. */
export interface Call {
  runtime: Runtime;
  /** Runs work on the clone after earlier calls' work, since two fetches at once fight over its refs. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** The name that the client gave itself. */
  client: string | undefined;
  /** Aborts when nobody waits for the answer any more. */
  signal: AbortSignal;
}

export interface Tool<Arguments = unknown> {
  definition: Definition;
  run(given: Arguments, call: Call): Promise<Answer>;
}

/** A double keeps this many decimal digits for certain. */
const EXACT_DIGITS = 15;

/**
 * Arguments arrive as doubles, so a long number may have lost digits already. Members are sorted, so that a retry
 * that lists them in another order is the same request.
 */
function exact(name: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isSafeInteger(value)) {
    if (!Number.isInteger(value) && Number(value.toPrecision(EXACT_DIGITS)) === value) return value;
    throw new InputError({
      message: `the number at \`${name}\` has too many digits to arrive intact`,
      fix: 'round it, or send it as a string',
    });
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

/** The arguments as evidence is held, with whole numbers as `bigint`. */
export function checkArguments({ definition }: Tool, given: object): Data {
  const { value } = parseJsonFile('arguments', JSON.stringify(given, exact));
  checkAgainst(definition.inputSchema, 'arguments', { value, lineAt: () => undefined });
  return value;
}
