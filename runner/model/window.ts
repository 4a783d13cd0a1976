import type { SpecDocument } from './spec.ts';
import type { Window } from './time.ts';
import { addDays, dayOf, wallClock } from './values/zone.ts';

/** The days that a run at this instant covers. Without a `timezone`, days are those of UTC. */
export function windowAt(
  { window, timezone = 'UTC' }: Pick<SpecDocument, 'window' | 'timezone'>,
  now: Date,
): Window | undefined {
  if (!window) return undefined;
  const today = dayOf(wallClock(now, timezone));
  return { from: addDays(today, -window.back), to: addDays(today, window.ahead ?? 0) };
}
