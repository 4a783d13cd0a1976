#!/usr/bin/env node
import { appendFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { main } from './cli/main.ts';
import type { Clock } from './model/time.ts';

const { stdin, stdout, stderr, env } = process;

let suspended = 0;
const clock: Clock = {
  now: () => new Date(),
  // The system's monotonic clock stands still while the machine sleeps, and a claim must still run out.
  monotonic: () => {
    suspended = Math.max(suspended, Date.now() - performance.timeOrigin - performance.now());
    return performance.now() + suspended;
  },
  sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }).catch(() => undefined),
};

/** A run that has been told to stop gets this long to record its result. Actions kills it after ten seconds. */
const STOP_WITHIN = 6800;
const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(signal, () => {
    stop.abort();
    void setTimeout(STOP_WITHIN, undefined, { ref: false }).then(() => {
      stderr.write('error: stopped before the run could finish; a later run closes any claim by reading the target\n');
      process.exit(1);
    });
  });
}

async function ask(question: string, text?: string): Promise<string> {
  const terminal = (await import('node:readline/promises')).createInterface({ input: stdin, output: stderr });
  terminal.on('SIGINT', () => process.exit(130));
  try {
    return await terminal.question(`${text ? `${text}\n\n` : ''}${question.trimEnd()} `);
  } finally {
    terminal.close();
  }
}

// A reader that has seen enough, such as `head`, must not bring down a run.
for (const stream of [stdout, stderr]) stream.on('error', () => undefined);

const exit = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  variables: env,
  clock,
  signal: stop.signal,
  stdout,
  stderr,
  ask: stdin.isTTY && stderr.isTTY ? ask : undefined,
  appendFile: appendFileSync,
});

// Waits for the output alone: an idle connection or a timer should not keep a finished command alive.
await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.exit(exit);
