import { ValueError } from '../../../model/errors.ts';
import { DAY } from '../../../model/time.ts';

/** An RRULE in jCal. `wkst` counts from 1 for Sunday. */
export interface Rule {
  freq?: string;
  interval?: number;
  count?: number;
  until?: string;
  wkst?: number;
  byday?: string | string[];
  bymonth?: number | number[];
  bymonthday?: number | number[];
  byyearday?: number | number[];
  bysetpos?: number | number[];
}

const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];
const FREQUENCIES = ['DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'];
const PARTS = ['freq', 'interval', 'count', 'until', 'wkst', 'byday', 'bymonth', 'bymonthday', 'byyearday', 'bysetpos'];

/**
 * The wall times between `from` and `to` that a rule gives, with no regard to UNTIL, which needs a zone.
 *
 * The iterator of ical.js is not used: it walks from the first occurrence however old that is, never returns from
 * a rule such as "daily, on 30 February", and moves a yearly 29 February to 1 March.
 */
export function expand(rule: Rule, start: number, from: number, to: number, spend: (days: number) => void): number[] {
  const unsupported = FREQUENCIES.includes(rule.freq ?? '')
    ? Object.keys(rule).find((part) => !PARTS.includes(part) && !repeatsStart(rule, part, start))
    : `freq=${rule.freq}`;
  if (unsupported) {
    throw new ValueError(`a rule with ${unsupported.toUpperCase()} is not supported`, 'repeat the event by days');
  }
  const firstDay = Math.floor(start / DAY);
  const { firstOf, indexOf } = periods(rule, firstDay);
  const matches = dayFilter(rule, new Date(start));
  const positions = list(rule.bysetpos);
  const interval = rule.interval ?? 1;
  const skipped = rule.count ? 0 : Math.max(0, Math.floor(indexOf(Math.floor(from / DAY)) / interval));
  // The start is always the first occurrence, and counts.
  const walls = [start];
  const count = rule.count ?? Number.POSITIVE_INFINITY;
  for (let index = skipped * interval; firstOf(index) * DAY <= to && walls.length < count; index += interval) {
    const [first, next] = [firstOf(index), firstOf(index + 1)];
    spend(next - first);
    const days = Array.from({ length: next - first }, (_, nth) => first + nth).filter(matches);
    for (const [nth, day] of days.entries()) {
      if (day > firstDay && isAt(positions, nth, days.length)) walls.push(start + (day - firstDay) * DAY);
    }
  }
  return walls.slice(0, count).filter((wall) => wall >= from && wall <= to);
}

/** Some programs spell out the start's own time of day. */
function repeatsStart(rule: Rule, part: string, start: number): boolean {
  const at = new Date(start);
  const own: Record<string, number> = {
    byhour: at.getUTCHours(),
    byminute: at.getUTCMinutes(),
    bysecond: at.getUTCSeconds(),
  };
  return own[part] === rule[part as keyof Rule];
}

function list<T>(values: T | T[] | undefined): T[] {
  return [values ?? []].flat() as T[];
}

/** Positions count from 1, or back from -1. None means all. */
function isAt(positions: readonly number[], index: number, length: number): boolean {
  return positions.length === 0 || positions.includes(index + 1) || positions.includes(index - length);
}

/** The rule's days, weeks, months or years, numbered from the one that holds the start. Days count from 1970. */
function periods(
  { freq, wkst = 2 }: Rule,
  start: number,
): { firstOf(index: number): number; indexOf(day: number): number } {
  if (freq === 'DAILY' || freq === 'WEEKLY') {
    const length = freq === 'DAILY' ? 1 : 7;
    const first = start - ((new Date(start * DAY).getUTCDay() + 8 - wkst) % length);
    return { firstOf: (index) => first + index * length, indexOf: (day) => Math.floor((day - first) / length) };
  }
  const months = freq === 'MONTHLY' ? 1 : 12;
  const since1970 = (day: number) => {
    const date = new Date(day * DAY);
    return Math.floor(((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()) / months);
  };
  return {
    firstOf: (index) => Date.UTC(1970, (since1970(start) + index) * months) / DAY,
    indexOf: (day) => since1970(day) - since1970(start),
  };
}

function dayFilter(rule: Rule, start: Date): (day: number) => boolean {
  const [byday, months, monthDays, yearDays] = [
    list(rule.byday),
    list(rule.bymonth),
    list(rule.bymonthday),
    list(rule.byyearday),
  ];
  const weekdays = byday.map((text) => ({
    weekday: WEEKDAYS.indexOf(text.slice(-2)),
    positions: text.length > 2 ? [Number.parseInt(text, 10)] : [],
  }));
  const countsInYear = rule.freq === 'YEARLY' && months.length === 0;
  if (weekdays.length + monthDays.length + yearDays.length === 0) {
    if (rule.freq === 'WEEKLY') weekdays.push({ weekday: start.getUTCDay(), positions: [] });
    else if (rule.freq !== 'DAILY') monthDays.push(start.getUTCDate());
    if (countsInYear) months.push(start.getUTCMonth() + 1);
  }
  return (day) => {
    const date = new Date(day * DAY);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const span = (first: number, next: number) => [day - first / DAY, (next - first) / DAY] as const;
    const inMonth = span(Date.UTC(year, month), Date.UTC(year, month + 1));
    const inYear = span(Date.UTC(year, 0), Date.UTC(year + 1, 0));
    const [index, length] = countsInYear ? inYear : inMonth;
    const [weeksBefore, weeksLeft] = [Math.floor(index / 7), Math.ceil((length - index) / 7)];
    const onWeekday = weekdays.some(
      ({ weekday, positions }) => weekday === date.getUTCDay() && isAt(positions, weeksBefore, weeksBefore + weeksLeft),
    );
    return (
      (onWeekday || weekdays.length === 0) &&
      isAt(months, month, 12) &&
      isAt(monthDays, ...inMonth) &&
      isAt(yearDays, ...inYear)
    );
  };
}
