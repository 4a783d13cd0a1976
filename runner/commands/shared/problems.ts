import { EXIT, type ExitCode, type Failure, InputError, type Mistake } from '../../model/errors.ts';

/** Mistakes that the ledger holds already, in a run that is to fail only for new ones. */
export class OldNews extends InputError {}

export function highest(codes: readonly ExitCode[]): ExitCode {
  return Math.max(EXIT.done, ...codes) as ExitCode;
}

export function exitFor(error: Failure): ExitCode {
  if (error instanceof OldNews) return EXIT.done;
  return error instanceof InputError ? EXIT.input : EXIT.outage;
}

/** A problem that names no file is placed by its spec. */
export function problemsIn(error: Failure | undefined, spec?: string): Mistake[] {
  if (!error) return [];
  const problems: readonly Mistake[] =
    error instanceof InputError ? error.mistakes : [{ message: error.message, fix: error.fix }];
  return problems.map((problem) =>
    spec && !problem.file ? { ...problem, message: `${spec}: ${problem.message}` } : problem,
  );
}
