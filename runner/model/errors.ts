/** Something that a person wrote wrongly, with the place and the way to put it right. */
export interface Mistake {
  file?: string;
  line?: number;
  message: string;
  fix: string;
}

/** A mistake in a spec, placed by its path of keys. The loader turns the path into a line. */
export interface SpecMistake {
  path: (string | number)[];
  message: string;
  fix: string;
}

export function describeMistake({ file, line, message }: Mistake): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return place ? `${place}: ${message}` : message;
}

/** Bad usage, settings, spec or evidence. Trying again will not help. */
export class InputError extends Error {
  readonly mistakes: readonly Mistake[];

  constructor(mistakes: Mistake | readonly Mistake[]) {
    const all = [mistakes].flat();
    super(all.map(describeMistake).join('\n'));
    this.mistakes = all;
  }
}

export type Party = 'source' | 'target' | 'forge' | 'channel';

/** Another system failed or gave an answer that cannot be relied on. Trying again may help. */
export class OutageError extends Error {
  constructor(
    readonly party: Party,
    message: string,
    readonly fix: string = 'try again; if it lasts, run `writepath doctor`',
  ) {
    super(message);
  }
}

/** The ways in which a run is expected to fail. Any other error is a bug. */
export type Failure = InputError | OutageError;

export function isFailure(error: unknown): error is Failure {
  return error instanceof InputError || error instanceof OutageError;
}

/** One value that does not fit its field, or one expression that failed. The caller knows the place. */
export class ValueError extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const EXIT = { done: 0, outage: 1, input: 2, refused: 3, open: 4 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
