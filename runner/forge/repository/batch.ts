import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { OutageError } from '../../model/errors.ts';
import { failure, type Git, type GitConfig } from './git.ts';

export interface Protocol {
  command: readonly string[];
  config?: GitConfig;
  /** Where the first answer in this output ends, once that is known. It did not end in the first `seen` bytes. */
  measure(output: Buffer, seen: number): number | undefined;
}

/** A line for git to echo after each answer. It is random, so that no path can hold it. */
export const END = `end ${randomUUID()}\n`;

export function untilEnd(output: Buffer, seen: number): number | undefined {
  const at = output.indexOf(END, Math.max(0, seen - END.length));
  return at < 0 ? undefined : at + END.length;
}

/**
 * A git command that stays open and answers questions in order, since starting git costs more than most answers.
 * It is spawned directly: simple-git cannot keep a process open.
 */
export class Batch {
  #running: Running | undefined;

  constructor(
    readonly git: Git,
    readonly protocol: Protocol,
  ) {}

  ask(...question: (string | Uint8Array)[]): Promise<Buffer> {
    if (!this.#running || this.#running.ended) this.#running = new Running(this.git, this.protocol);
    return this.#running.ask(question);
  }

  async close(): Promise<void> {
    await this.#running?.close();
  }
}

class Running {
  ended = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<number, { resolve(answer: Buffer): void; reject(error: OutageError): void }>();
  #asked = 0;
  #answered = 0;
  #buffer = Buffer.alloc(0);
  #filled = 0;

  constructor(
    readonly git: Git,
    readonly protocol: Protocol,
  ) {
    this.#child = spawn('git', protocol.command, { cwd: git.folder, env: git.variables(protocol.config) });
    let said = '';
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    this.#child.stderr.on('data', (chunk: Buffer) => {
      said = (said + chunk.toString()).slice(-2000);
    });
    // The reason follows when the process closes.
    this.#child.stdin.on('error', () => undefined);
    this.#child.on('error', (error) => this.#end(error.message));
    this.#child.on('close', () => this.#end(said || 'it ended early'));
  }

  ask(question: readonly (string | Uint8Array)[]): Promise<Buffer> {
    const { stdin } = this.#child;
    return new Promise((resolve, reject) => {
      if (this.#waiting.size === 0) this.#keepAlive('ref');
      this.#waiting.set(this.#asked++, { resolve, reject });
      // Questions that are asked side by side leave in one write.
      stdin.cork();
      for (const part of question) stdin.write(part);
      process.nextTick(() => stdin.uncork());
    });
  }

  async close(): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    this.#keepAlive('ref');
    this.#child.stdin.end();
    await once(this.#child, 'close');
  }

  #receive(chunk: Buffer): void {
    let seen = this.#filled;
    this.#filled += chunk.length;
    // Doubling keeps a long answer from being copied once for each chunk.
    if (this.#filled > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(this.#filled + seen);
      this.#buffer.copy(larger, 0, 0, seen);
      this.#buffer = larger;
    }
    chunk.copy(this.#buffer, seen);
    for (; ; seen = 0) {
      const end = this.protocol.measure(this.#buffer.subarray(0, this.#filled), seen);
      if (end === undefined || end > this.#filled) break;
      this.#waiting.get(this.#answered)?.resolve(this.#buffer.subarray(0, end));
      this.#waiting.delete(this.#answered++);
      this.#buffer = this.#buffer.subarray(end);
      this.#filled -= end;
    }
    if (this.#waiting.size === 0 && !this.ended) this.#keepAlive('unref');
  }

  /** An idle process must not keep the program from ending. */
  #keepAlive(method: 'ref' | 'unref'): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as Socket[])]) handle[method]();
  }

  #end(reason: string): void {
    this.ended = true;
    const stderr = this.git.environment.redact(reason);
    const error = failure(this.protocol.command[0], { ok: false, code: -1, stdout: '', stderr });
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }
}
