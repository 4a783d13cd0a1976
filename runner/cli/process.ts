import type { Runtime } from '../commands/command.ts';

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** The process as the command line sees it. A test hands in its own. */
export interface Process extends Pick<Runtime, 'cwd' | 'clock' | 'signal' | 'ask'> {
  variables: Readonly<Record<string, string | undefined>>;
  stdout: Output;
  stderr: Output;
  appendFile(path: string, text: string): void;
}
