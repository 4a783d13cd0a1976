import type { Colors } from 'picocolors/types.js';
import type { Environment } from '../model/environment.ts';
import type { ExitCode, Mistake } from '../model/errors.ts';
import type { Clock } from '../model/time.ts';

/** Everything that a command takes from the process. */
export interface Runtime {
  cwd: string;
  environment: Environment;
  clock: Clock;
  /** Aborts on SIGINT or SIGTERM. */
  signal: AbortSignal;
  colors: Colors;
  /** Says what a long run is doing. Only a terminal shows it. */
  progress(text: string): void;
  /** Shows the text, asks the question and gives the answer. Undefined when there is no terminal to ask on. */
  ask: ((question: string, text?: string) => Promise<string>) | undefined;
}

/** What a command has to say. The entry point prints it, with secrets removed. */
export interface Report<Json = unknown> {
  exit: ExitCode;
  json: Json;
  /** For people, with outside text made inert already. */
  text(): string;
  /** For the job summary in Actions. */
  markdown?(): string;
  /** Shown on stderr, and as annotations in Actions. */
  problems?: readonly Mistake[];
}
