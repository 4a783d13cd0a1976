import { setMaxListeners } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Connection } from '../../runner/model/adapter.ts';
import { OutageError, type Party } from '../../runner/model/errors.ts';
import type { Scope } from '../../runner/model/expression.ts';
import { milliseconds } from '../../runner/model/time.ts';
import { fixedIdentity, type Identity } from './credentials.ts';
import { baseUrlOf, varsOf } from './endpoint.ts';
import { oauthIdentity } from './oauth.ts';
import { isThrottled, Pace } from './pace.ts';
import { compileRequest, type Request } from './request.ts';
import type { Credential, EndpointConfig, RequestConfig } from './schema.ts';
import { type Reply, type Silence, Transport } from './transport.ts';

const RETRY_DELAYS = [250, 1000];
const MOST_THROTTLES = 20;
const LONGEST_QUOTE = 200;

export interface Sending {
  /** A read may always be repeated, a keyed write because the target says so, any other only if it never arrived. */
  kind: 'read' | 'keyed' | 'write';
  /** Asked after each wait, just before the request leaves. */
  mayStart?: () => boolean;
}

export interface Delivery {
  /** What came of the last attempt. Undefined if the request was held back. */
  result: Reply | Silence | undefined;
  /** An attempt before that may have taken effect. */
  doubt: boolean;
}

/** One identity's requests to one API: signed, paced, bounded, and repeated only where that is safe. */
export class Client {
  readonly baseUrl: string;
  readonly concurrency: number;
  /** The names that every expression sees. */
  readonly scope: Scope;
  readonly #origin: string;
  readonly #closing = new AbortController();
  readonly #transport: Transport;
  readonly #identity: Identity;
  readonly #pace: Pace;
  readonly #limit: LimitFunction;

  constructor(
    readonly connection: Connection<EndpointConfig>,
    credential: Credential | undefined,
    readonly party: Party,
  ) {
    const { config, environment, clock, signal, window } = connection;
    this.baseUrl = baseUrlOf(config, environment);
    this.concurrency = config.concurrency ?? 4;
    this.scope = { vars: varsOf(config, environment), window: window ? { ...window } : null };
    this.#origin = new URL(this.baseUrl).origin;
    this.#transport = new Transport(milliseconds(config.timeout ?? '30s'));
    this.#identity = credential?.oauth2
      ? oauthIdentity(credential.oauth2, connection, this.#transport, party)
      : fixedIdentity(credential, connection);
    this.#pace = new Pace(config.rate, clock);
    this.#limit = pLimit(this.concurrency);
    setMaxListeners(0, this.#closing.signal);
    if (signal.aborted) this.close();
    else signal.addEventListener('abort', this.close);
  }

  readonly close = (): void => {
    this.connection.signal.removeEventListener('abort', this.close);
    this.#closing.abort();
    this.#transport.close();
  };

  /** Prepares one of the spec's requests. Filling it throws a `ValueError`. */
  prepare(config: RequestConfig): { label: string; fill(scope: Scope): Request } {
    const { label, fill } = compileRequest(config, this.connection.config.headers);
    return { label, fill: (scope) => fill(this.baseUrl, scope) };
  }

  /** Throws an `OutageError` only before anything has left. */
  async send(request: Request, sending: Sending): Promise<Delivery> {
    if (request.url.origin !== this.#origin || request.url.username || request.url.password) {
      throw this.outage(
        `${this.#origin} points on to another address, ${request.url.origin}, where credentials do not follow`,
        'set `baseUrl` to the address that the API uses for itself',
      );
    }
    return this.#limit(() => this.#attempts(request, sending));
  }

  outage(message: string, fix?: string): OutageError {
    return new OutageError(this.party, message, fix);
  }

  /** The API's own words as the end of a message: short, on one line, and without secrets or sensitive values. */
  quote(text: string): string {
    const { environment, spec } = this.connection;
    if (spec.fields.some((field) => field.sensitive)) return '';
    // Redacted before it is cut, so that no half of a secret is left.
    const line = environment.redact(text.replaceAll('\\/', '/')).replace(/\s+/g, ' ').trim();
    const characters = [...line.slice(0, 2 * LONGEST_QUOTE + 1)];
    return line && `: ${characters.slice(0, LONGEST_QUOTE).join('')}${characters.length > LONGEST_QUOTE ? '…' : ''}`;
  }

  async #attempts(request: Request, { kind, mayStart }: Sending): Promise<Delivery> {
    const { signal } = this.#closing;
    const delays = [...RETRY_DELAYS];
    let doubt = false;
    let throttled = 0;
    while (!signal.aborted) {
      const signature = await this.#identity.headers().catch((error: unknown) => {
        if (!doubt && !signal.aborted) throw error;
      });
      const wait = this.#pace.wait();
      if (wait > 0) {
        await this.connection.clock.sleep(wait, signal);
        continue;
      }
      if (!signature || signal.aborted || mayStart?.() === false) break;
      this.#pace.departed();
      const signed = { ...request, headers: { ...request.headers, ...signature } };
      const result = await this.#transport.exchange(signed, { isWrite: kind !== 'read' });

      if ('status' in result && isThrottled(result)) {
        if (++throttled < MOST_THROTTLES && this.#pace.pause(result)) continue;
        return { result, doubt };
      }
      const delay = this.#mayRepeat(result, kind) ? delays.shift() : undefined;
      if (delay === undefined) return { result, doubt };
      doubt ||= kind === 'keyed' && ('status' in result || result.mayHaveArrived);
      await this.connection.clock.sleep(delay, signal);
    }
    return { result: undefined, doubt };
  }

  #mayRepeat(result: Reply | Silence, kind: Sending['kind']): boolean {
    if ('problem' in result) return !result.lasting && (kind !== 'write' || !result.mayHaveArrived);
    if (result.status >= 500) return kind !== 'write' && (!result.headers['retry-after'] || this.#pace.pause(result));
    this.#pace.served();
    if (result.status !== 401 || !this.#identity.renew) return false;
    this.#identity.renew();
    return kind === 'read';
  }
}
