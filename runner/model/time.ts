export interface Clock {
  now(): Date;
  /** Milliseconds from an arbitrary start. Unlike `now`, it never jumps. */
  monotonic(): number;
  /** Resolves after the time, or at once when the signal aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

/** The length of a duration that the schema has accepted, such as `72h`. */
export function milliseconds(duration: string): number {
  return Number.parseInt(duration, 10) * (UNITS[duration.replace(/^\d+/, '')] ?? Number.NaN);
}

export function later(instant: string | Date, by: number): string {
  return new Date(new Date(instant).getTime() + by).toISOString();
}

/** Whole days in the spec's time zone, both ends included, as `yyyy-mm-dd`. */
export interface Window {
  from: string;
  to: string;
}
