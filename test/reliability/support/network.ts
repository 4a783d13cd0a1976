import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** A name with `-after` lets the request take effect first. So do `cut-off` and `wrong-body`. */
export type FaultKind =
  | 'reset'
  | 'reset-after'
  | 'timeout'
  | 'timeout-after'
  | 'throttle'
  | 'error'
  | 'error-after'
  | 'cut-off'
  | 'wrong-body'
  /** The effect comes later than the answer. */
  | 'lag'
  /** The answer says yes, and there is no effect. */
  | 'forget';

export interface Fault {
  kind?: FaultKind;
  /** For `wrong-body`. */
  body?: string;
  /** Awaited just before the fault strikes. */
  first?: () => unknown;
}

/** One request of the runner's, as the network saw it. */
export interface Step {
  party: 'target' | 'forge' | 'git' | 'webhook';
  name: string;
  body?: unknown;
  fault?: FaultKind;
  /** The server behind the network took it. */
  landed?: boolean;
}

const AFTER_EFFECT = ['reset-after', 'timeout-after', 'error-after', 'cut-off', 'wrong-body'];
/** A lagging write is stored after this many further requests. */
const LAG = 3;

export const isWrite = ({ party, name }: Step) => party === 'target' && !name.startsWith('GET');
export const strikesAfter = (fault) => AFTER_EFFECT.includes(fault?.kind);

/** Stands between the runner and everything else: it logs each request, and asks `fault` what to do to it. */
export class Network {
  readonly steps: Step[] = [];
  fault: (step: Step) => Fault | undefined = () => undefined;
  #late = [];
  #busy = new Set();
  #servers = [];
  #sockets = new Set();
  /** Connections that will get no answer. */
  readonly unanswered = new Set();

  /** `observe` may add to each step what the world was like when it arrived. */
  constructor(readonly observe: (step: Step) => void) {}

  meet(step: Step) {
    this.observe(step);
    this.steps.push(step);
    const fault = this.fault(step);
    step.fault = fault?.kind;
    return fault;
  }

  track(work) {
    this.#busy.add(work);
    return work.finally(() => this.#busy.delete(work));
  }

  /** Waits until every request that is on its way has had its effect. */
  async settle() {
    for (const socket of this.unanswered) socket.destroy();
    this.unanswered.clear();
    while (this.#busy.size > 0) await Promise.allSettled(this.#busy);
    for (const { store } of this.#late.splice(0)) await store();
  }

  async listen(server) {
    server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.on('close', () => this.#sockets.delete(socket));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.#servers.push(server);
    return `127.0.0.1:${server.address().port}`;
  }

  /** Gives the address that leads to `upstream` through this network. */
  async proxy(party, upstream) {
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      this.track(this.#relay(party, upstream, request, response)).catch(() => response.destroy());
    });
    return `http://${await this.listen(server)}`;
  }

  async close() {
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(this.#servers.map((server) => once(server.close(), 'close')));
  }

  async #relay(party, upstream, request, response) {
    const bytes = await buffer(request);
    while (this.#late[0]?.due <= this.steps.length) await this.#late.shift().store();
    const name = `${request.method} ${request.url.split('?')[0]}`;
    const step: Step = { party, name, body: bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined };
    const fault = this.meet(step);
    const store = async () => {
      const { method, headers } = request;
      const [answer] = await once(
        send(upstream + request.url, { method, headers, agent: false }).end(bytes),
        'response',
      );
      step.landed = answer.statusCode < 300;
      const { connection: _, 'transfer-encoding': __, ...kept } = answer.headers;
      return { status: answer.statusCode, headers: kept, body: await buffer(answer) };
    };
    const reply = (status, body, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);

    const early = strikesAfter(fault) ? await store() : undefined;
    await fault?.first?.();
    switch (fault?.kind) {
      case 'reset':
      case 'reset-after':
        return response.destroy();
      case 'timeout':
      case 'timeout-after':
        return this.unanswered.add(response);
      case 'throttle':
        return reply(429, '{"message":"slow down"}', { 'retry-after': '1' });
      case 'error':
      case 'error-after':
        return reply(502, '{"message":"bad gateway"}');
      case 'cut-off':
        response.writeHead(early.status, early.headers);
        return response.write(early.body.subarray(0, early.body.length / 2), () => response.destroy());
      case 'wrong-body':
        return reply(200, fault.body);
      case 'lag':
        this.#late.push({ due: this.steps.length + LAG, store });
        return reply(202, '{}');
      case 'forget':
        return reply(200, bytes.length > 0 ? bytes : '{}');
      default: {
        const { status, body, headers } = await store();
        return reply(status, body, headers);
      }
    }
  }
}
