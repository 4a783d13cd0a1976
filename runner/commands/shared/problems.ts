import { EXIT, type ExitCode, InputError, type OutageError } from '../../model/errors.ts';
import type { Problem } from '../command.ts';

/** Mistakes that the ledger holds already, in a run that is to fail only for new ones. */
export class OldNews extends InputError {}

export function highest(codes: readonly ExitCode[]): ExitCode {
  return Math.max(EXIT.done, ...codes) as ExitCode;
}

export function exitFor(error: InputError | OutageError): ExitCode {
  if (error instanceof OldNews) return EXIT.done;
  return error instanceof InputError ? EXIT.input : EXIT.outage;
}

export function problemsIn(error: InputError | OutageError | undefined, spec?: string): Problem[] {
  const problems: readonly Problem[] =
    error instanceof InputError ? error.mistakes : error ? [{ message: error.message, fix: error.fix }] : [];
  return problems.map((problem) =>
    spec && !problem.file ? { ...problem, message: `${spec}: ${problem.message}` } : problem,
  );
}
