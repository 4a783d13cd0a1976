import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { OutageError } from '../../model/errors.ts';
import type { Git } from './git.ts';

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** Reads objects through one `git cat-file --batch`. It is spawned directly: simple-git cannot keep a process open. */
export class Objects {
  #batch: Batch | undefined;

  constructor(readonly git: Git) {}

  async read(name: string): Promise<GitObject | undefined> {
    // Git reads these as relative to the current folder, and exits when they lead outside.
    if (/^[^:]*:\.\.?\/|\0/.test(name)) return undefined;
    if (/[\r\n]/.test(name)) {
      const found = await this.git.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', name]);
      return found.ok ? this.read(found.stdout.trim()) : undefined;
    }
    if (!this.#batch || this.#batch.ended) this.#batch = new Batch(this.git);
    return this.#batch.read(name);
  }

  async hasCommit(id: string): Promise<boolean> {
    return (await this.read(id))?.type === 'commit';
  }

  async close(): Promise<void> {
    const batch = this.#batch;
    this.#batch = undefined;
    await batch?.close();
  }
}

class Batch {
  ended = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<number, Request>();
  #asked = 0;
  #answered = 0;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = 1;

  constructor(git: Git) {
    this.#child = spawn('git', ['cat-file', '--batch'], { cwd: git.folder, env: git.variables() });
    let said = '';
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    this.#child.stderr.on('data', (chunk: Buffer) => {
      said = chunk.toString().trim();
    });
    this.#child.stdin.on('error', (error) => this.#end(error.message));
    this.#child.on('error', (error) => this.#end(error.message));
    this.#child.on('close', () => this.#end(said || 'it ended early'));
  }

  read(name: string): Promise<GitObject | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.size === 0) this.#keepAlive('ref');
      this.#waiting.set(this.#asked++, { resolve, reject });
      this.#child.stdin.write(`${name}\n`);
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
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return;
    let rest = Buffer.concat(this.#chunks);
    this.#needed = 1;
    for (let start = rest.indexOf('\n') + 1; start > 0; start = rest.indexOf('\n') + 1) {
      const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)\n$/.exec(rest.toString('utf8', 0, start)) ?? [];
      const end = size === undefined ? start : start + Number(size) + 1;
      if (rest.length < end) {
        this.#needed = end;
        break;
      }
      const object = id && type ? { id, type, content: rest.subarray(start, end - 1) } : undefined;
      this.#waiting.get(this.#answered)?.resolve(object);
      this.#waiting.delete(this.#answered++);
      rest = rest.subarray(end);
    }
    this.#chunks = [rest];
    this.#buffered = rest.length;
    if (this.#waiting.size === 0 && !this.ended) this.#keepAlive('unref');
  }

  /** An idle reader must not keep the program from ending. */
  #keepAlive(method: 'ref' | 'unref'): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as Socket[])]) handle[method]();
  }

  #end(reason: string): void {
    this.ended = true;
    for (const { reject } of this.#waiting.values()) reject(new OutageError('forge', `git cat-file failed: ${reason}`));
    this.#waiting.clear();
  }
}
