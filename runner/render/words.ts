import { OUTCOME_STATUSES } from '../model/entry.ts';
import type { Counts } from '../model/plan.ts';
import { OPERATION_KINDS } from '../model/spec.ts';
import type { Tally } from '../model/summary.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../model/time.ts';

/** Numbers and times in words, the same in every locale. Format 1 rests on these bytes. */

export function number(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as `1 delete, 2,000 updates`. */
export function effect(counts: Counts): string {
  const present = OPERATION_KINDS.filter((kind) => counts[kind] > 0);
  return present.map((kind) => plural(counts[kind], kind)).join(', ') || 'no changes';
}

/** Such as `2 verified, 1 failed`. */
export function tallied(tally: Tally): string {
  const present = OUTCOME_STATUSES.filter((status) => tally[status] > 0);
  return present.map((status) => `${number(tally[status])} ${status}`).join(', ') || 'no operations';
}

/** An ISO 8601 instant in UTC, to the minute. */
export function time(instant: string): string {
  return `${instant.slice(0, 10)} ${instant.slice(11, 16)} UTC`;
}

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
  ['second', SECOND],
] as const;

/** In the largest unit that gives it exactly. */
export function duration(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => milliseconds % size === 0) ?? ['millisecond', 1];
  return plural(milliseconds / size, unit);
}

export function relative(instant: string, now: Date): string {
  const ahead = Date.parse(instant) - now.getTime();
  const [unit, size] = UNITS.find(([, size]) => Math.abs(ahead) >= 2 * size) ?? [];
  if (!unit || !size) return 'just now';
  const amount = plural(Math.floor(Math.abs(ahead) / size), unit);
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

/** A spec's name for a title. Whatever a forged plan puts there, only a name's characters come through. */
export function safeName(name: string): string {
  return name.slice(0, 64).replace(/[^\w-]/g, '_');
}
