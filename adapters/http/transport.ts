import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { gunzip } from 'node:zlib';
import { SECOND } from '../../runner/model/time.ts';
import { encodeBody, type Request } from './request.ts';

const MAX_ANSWER_BYTES = 128 * 2 ** 20;

/** Servers close idle connections unasked. A write that met such a closing could not be told from a lost one. */
const MAX_IDLE_FOR_WRITE = SECOND;

export interface Reply {
  status: number;
  /** By lower-case name. */
  headers: Record<string, string>;
  bytes: Buffer;
}

export interface Silence {
  problem: string;
  /** False only where no connection was made, so that nothing can have arrived. */
  mayHaveArrived: boolean;
  /** Asking again would end the same way. */
  lasting?: boolean;
}

/** Single exchanges, with no retries. It uses `node:http`, which loads 0.1 s sooner than `fetch`. */
export class Transport {
  readonly #agents = { plain: new http.Agent({ keepAlive: true }), secure: new https.Agent({ keepAlive: true }) };
  readonly #idleSince = new WeakMap<Duplex, number>();

  constructor(readonly timeout: number) {
    for (const agent of Object.values(this.#agents)) {
      agent.on('free', (socket: Duplex) => this.#idleSince.set(socket, performance.now()));
    }
  }

  exchange(request: Request, { isWrite = false } = {}): Promise<Reply | Silence> {
    const secure = request.url.protocol === 'https:';
    const agent = secure ? this.#agents.secure : this.#agents.plain;
    if (isWrite) this.#dropIdle(agent);
    const payload = encodeBody(request);
    const headers = {
      accept: 'application/json',
      'accept-encoding': 'gzip',
      'cache-control': 'no-cache',
      'user-agent': 'writepath',
      ...(payload !== undefined && {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(payload),
      }),
      ...request.headers,
    };
    return new Promise((resolve) => {
      const outgoing = (secure ? https : http).request(request.url, { method: request.method, headers, agent });
      const timer = setTimeout(() => giveUp(`no answer within ${this.timeout / SECOND}s`), this.timeout);
      let connected = false;
      const giveUp = (problem: string, lasting = false): void => {
        clearTimeout(timer);
        resolve({ problem, mayHaveArrived: connected, lasting });
        outgoing.destroy();
      };
      outgoing.on('socket', (socket) => {
        connected = outgoing.reusedSocket;
        if (!connected) socket.once(secure ? 'secureConnect' : 'connect', () => (connected = true));
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) =>
        giveUp(`${connected ? 'no answer' : 'could not connect'} (${error.code ?? error.message})`),
      );
      outgoing.on('response', (incoming) =>
        collect(incoming, giveUp, (reply) => {
          clearTimeout(timer);
          resolve(reply);
        }),
      );
      outgoing.end(payload);
    });
  }

  /** Ends whatever is in flight. */
  close(): void {
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }

  #dropIdle(agent: http.Agent): void {
    const oldest = performance.now() - MAX_IDLE_FOR_WRITE;
    for (const socket of Object.values(agent.freeSockets).flat()) {
      if (socket && (this.#idleSince.get(socket) ?? 0) < oldest) socket.destroy();
    }
  }
}

function collect(
  incoming: http.IncomingMessage,
  giveUp: (problem: string, lasting?: boolean) => void,
  done: (reply: Reply) => void,
): void {
  const tooLarge = (): void => giveUp(`the answer is larger than ${MAX_ANSWER_BYTES / 2 ** 20} MiB`, true);
  const chunks: Buffer[] = [];
  let size = 0;
  incoming.on('error', () => giveUp('the answer was cut off'));
  incoming.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) tooLarge();
  });
  incoming.on('end', () => {
    const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
    const reply = { status: incoming.statusCode ?? 0, headers, bytes: Buffer.concat(chunks) };
    if (size === 0 || headers['content-encoding'] !== 'gzip') return done(reply);
    gunzip(reply.bytes, { maxOutputLength: MAX_ANSWER_BYTES }, (error, bytes) => {
      if (error instanceof RangeError) tooLarge();
      else if (error) giveUp('the answer could not be unpacked');
      else done({ ...reply, bytes });
    });
  });
}
