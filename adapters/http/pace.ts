import { type Clock, MINUTE, milliseconds, SECOND } from '../../runner/model/time.ts';
import type { EndpointConfig } from './schema.ts';
import type { Reply } from './transport.ts';

const LONGEST_PAUSE = 2 * MINUTE;
const MOST_PAUSES_IN_A_ROW = 6;

/** The server turned the request away unread. GitHub says so with a 403, for a burst sometimes in words alone. */
export function isThrottled({ status, headers, bytes }: Reply): boolean {
  if (status !== 403) return status === 429;
  const words = bytes.toString('latin1', 0, 1000);
  return 'retry-after' in headers || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(words);
}

/** APIs give `X-RateLimit-Reset` as seconds from now, or as seconds or milliseconds since 1970. */
function resetTime(reset: number, now: number): number {
  if (reset < 1e9) return now + reset * SECOND;
  return reset < 1e12 ? reset * SECOND : reset;
}

/** When the next request may leave: at the spec's rate, and not while the server has asked for a pause. */
export class Pace {
  readonly #gap: number;
  #nextSlot = -Infinity;
  #pausedUntil = -Infinity;
  #pausesInARow = 0;

  constructor(
    rate: EndpointConfig['rate'],
    readonly clock: Clock,
  ) {
    this.#gap = rate ? milliseconds(rate.per) / rate.requests : 0;
  }

  /** In milliseconds. A request may leave when this is not above zero. */
  wait(): number {
    return Math.max(this.#nextSlot, this.#pausedUntil) - this.clock.monotonic();
  }

  departed(): void {
    this.#nextSlot = this.clock.monotonic() + this.#gap;
  }

  /** Holds back every request for as long as this answer asks. False if that is more than a run should wait. */
  pause(reply: Reply): boolean {
    const now = this.clock.monotonic();
    // Requests that were in flight together are turned away together, and count as one pause.
    if (now >= this.#pausedUntil) this.#pausesInARow++;
    const wait = this.#askedFor(reply) ?? SECOND * 2 ** (this.#pausesInARow - 1);
    if (wait > LONGEST_PAUSE || this.#pausesInARow > MOST_PAUSES_IN_A_ROW) return false;
    this.#pausedUntil = Math.max(this.#pausedUntil, now + wait);
    return true;
  }

  served(): void {
    this.#pausesInARow = 0;
  }

  #askedFor({ headers }: Reply): number | undefined {
    const { 'retry-after': after = '', 'x-ratelimit-reset': reset, 'x-ratelimit-remaining': left } = headers;
    if (/^\d+(\.\d+)?$/.test(after)) return Number(after) * SECOND;
    const now = this.clock.now().getTime();
    const wait = (after ? Date.parse(after) : resetTime(Number(reset), now)) - now;
    // The quota is not spent, so this is a limit on bursts. For those, GitHub asks for a minute.
    if (!after && Number(left) > 0 && wait > MINUTE) return MINUTE;
    return wait > 0 ? wait : undefined;
  }
}
