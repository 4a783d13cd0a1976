import { ValueError } from '../../../model/errors.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../model/time.ts';
import { dayOf } from '../../../model/values/zone.ts';
import { MOST } from '../formats/limits.ts';
import { type Component, parseTime, propertiesOf, type Time, textOf, timesOf } from './component.ts';
import { expand, type Rule } from './rule.ts';

export interface Context {
  /** The window as instants; `to` is the first one past it. */
  from: number;
  to: number;
  instantOf(time: Time): number;
  spend(days: number): void;
  tooMany(): Error;
}

export interface Occurrence {
  start: number;
  end: number;
  allDay: boolean;
  /** When its series had it start; undefined for a single event. It stays the same when the occurrence is moved. */
  slot: string | undefined;
}

/** Wall times are compared first, with this much room for any zone, because finding an instant is slow. */
const ROOM = 2 * DAY;

/** The occurrences of one VEVENT that touch the window, without those that `overrides` replace. */
export function occurrencesOf(event: Component, overrides: readonly Time[], context: Context): Occurrence[] {
  const { from, to, instantOf } = context;
  const [first, second] = timesOf(event, 'dtstart');
  if (!first) throw new ValueError('an event has no DTSTART', 'give it a start');
  if (second) throw new ValueError('an event has two DTSTART lines', 'remove one, or make two events of it');
  const [replaces] = timesOf(event, 'recurrence-id');
  const { roughly, endOf } = lengthOf(event, first, context);
  const near = ({ wall }: Time) => wall >= from - Math.max(0, roughly) - ROOM && wall <= to + ROOM;
  const slotOf = (time: Time) =>
    time.isDate ? dayOf(time.wall) : new Date(instantOf(time)).toISOString().replace('.000', '');
  // Dates and times in the rest of an event go by the zone of its start, unless they name their own.
  const anchored = (time: Time): Time => ({ ...time, zone: time.zone ?? (time.isDate ? undefined : first.zone) });

  const rules = replaces ? [] : propertiesOf(event, 'rrule').map(([, , , rule]) => rule as Rule);
  const extra = replaces ? [] : timesOf(event, 'rdate').map(anchored);
  const starts = [
    first,
    ...extra.map((time) => (time.isDate ? { ...first, wall: time.wall + (first.wall % DAY) } : time)),
    ...rules.flatMap((rule) => ruleStarts(rule, first, from - roughly - ROOM, context)),
  ].filter(near);
  if (starts.length === 0) return [];
  if (starts.length > MOST.occurrences) throw context.tooMany();
  if (propertiesOf(event, 'exrule').length > 0)
    throw new ValueError('EXRULE is not supported', 'list the dates in EXDATE');

  const exceptions = replaces ? [] : [...timesOf(event, 'exdate'), ...overrides].filter(near);
  const taken = new Set(exceptions.map((time) => (first.isDate ? nearestDay(time) : slotOf(anchored(time)))));
  // Outlook writes some all-day events as times from midnight to midnight.
  const allDay = first.isDate || textOf(event, 'x-microsoft-cdo-alldayevent').toUpperCase() === 'TRUE';
  return starts.flatMap((time) => {
    const slot = slotOf(time);
    if (taken.has(slot) || taken.has(dayOf(time.wall))) return [];
    taken.add(slot);
    const [start, end] = [instantOf(time), endOf(time)];
    if (start >= to || (end <= from && start < from)) return [];
    if (end < start) throw new ValueError('an event ends before it starts', 'correct its DTEND');
    const own = rules.length + extra.length > 0 ? slot : undefined;
    return { start, end, allDay, slot: replaces ? slotOf(anchored(replaces)) : own };
  });
}

/** Outlook names a day of an all-day series by its midnight, which in UTC can lie on the day before. */
function nearestDay({ wall, zone }: Time): string {
  return dayOf(zone === 'UTC' ? wall + 12 * HOUR : wall);
}

function ruleStarts(rule: Rule, first: Time, from: number, { to, instantOf, spend }: Context): Time[] {
  const until = rule.until === undefined ? undefined : parseTime(rule.until, first.zone);
  if (until && until.wall + ROOM < from) return [];
  const times = expand(rule, first.wall, from, to + ROOM, spend).map((wall) => ({ ...first, wall }));
  if (!until) return times;
  return times.filter((time) => (until.isDate ? time.wall < until.wall + DAY : instantOf(time) <= instantOf(until)));
}

/** Days are as long as the calendar makes them; hours are exact. */
function lengthOf(
  event: Component,
  first: Time,
  { instantOf }: Context,
): { roughly: number; endOf(start: Time): number } {
  const [last] = timesOf(event, 'dtend');
  if (last && !first.isDate) {
    const exact = () => instantOf({ ...last, zone: last.zone ?? first.zone }) - instantOf(first);
    return { roughly: last.wall - first.wall, endOf: (start) => instantOf(start) + exact() };
  }
  const duration = textOf(event, 'duration') || (first.isDate ? 'P1D' : 'PT0S');
  const parts = /^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?$/.exec(
    duration,
  );
  if (!parts) throw new ValueError('a DURATION is not valid', 'write it as PT1H30M');
  const [weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = parts.slice(1).map((part) => Number(part ?? 0));
  const nominal = last ? last.wall - first.wall || DAY : (7 * weeks + days) * DAY;
  const exact = last ? 0 : hours * HOUR + minutes * MINUTE + seconds * SECOND;
  return { roughly: nominal + exact, endOf: (start) => instantOf({ ...start, wall: start.wall + nominal }) + exact };
}
