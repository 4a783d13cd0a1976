import { HOUR, MINUTE, SECOND } from '../time.ts';
import { kindOf, Misfit, type Spelling } from './spelling.ts';
import { dayOf, instantsAt } from './zone.ts';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const LONGEST = 80;

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})$/;
const NAMED_MONTH = [
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?<month>[a-z]{3,})\.?,?[ -](?<year>\d{4})$/i,
  /^(?<month>[a-z]{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/i,
];
const TIME = /(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

function notADate(): Misfit {
  return new Misfit(
    'is not a date',
    'write it as 2026-12-31 or 2026-12-31T15:00:00Z, with all four digits of the year',
  );
}

function calendarDay(year: string, month: string, day: string): string {
  const leap = +year % 4 === 0 && (+year % 100 !== 0 || +year % 400 === 0);
  const days = [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][+month - 1] ?? 0;
  if (+year >= 1 && +day >= 1 && +day <= days) return `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  throw new Misfit('is not a day of the calendar', 'correct it, or `locale.dates` if day and month are swapped');
}

function orderOf(first: number, second: number): 'dmy' | 'mdy' {
  if (first > 12 || first === second) return 'dmy';
  if (second > 12) return 'mdy';
  throw new Misfit('may have the day or the month first', 'set `locale.dates` to dmy or mdy');
}

function readDay(text: string, { locale }: Spelling): string {
  const [, isoYear, , isoMonth, isoDay] = YEAR_FIRST.exec(text) ?? [];
  if (isoYear && isoMonth && isoDay) return calendarDay(isoYear, isoMonth, isoDay);
  const bare = text.replace(WEEKDAY, '');
  const [, first, , second, lastYear] = YEAR_LAST.exec(bare) ?? [];
  if (first && second && lastYear) {
    const dayFirst = (locale?.dates ?? orderOf(+first, +second)) === 'dmy';
    return dayFirst ? calendarDay(lastYear, second, first) : calendarDay(lastYear, first, second);
  }
  const { year, month, day } = NAMED_MONTH.map((pattern) => pattern.exec(bare)).find(Boolean)?.groups ?? {};
  const number = month ? MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1 : 0;
  if (year && day && number) return calendarDay(year, String(number), day);
  throw notADate();
}

interface Moment {
  day: string;
  /** Milliseconds since midnight. */
  time: number;
  /** The digits past the millisecond, which a `Date` cannot hold. */
  finer: string;
  offset: number | undefined;
}

function readOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(text) ?? [];
  if (+hours > 15 || +minutes > 59) throw notADate();
  return (sign === '-' ? -1 : 1) * (+hours * HOUR + +minutes * MINUTE);
}

function readMoment(data: unknown, spelling: Spelling): Moment {
  if (data instanceof Date) {
    const day = dayOf(data);
    return { day, time: data.getTime() - Date.parse(day), finer: '', offset: 0 };
  }
  if (typeof data !== 'string') {
    throw new Misfit(`is ${kindOf(data)}, not a date`, 'give it as text; timestamp(n) reads seconds since 1970');
  }
  if (data.length > LONGEST) throw notADate();
  const text = data.trim().replace(/\s+/g, ' ');
  const clock = text.includes(':') ? TIME.exec(text) : null;
  if (!clock) return { day: readDay(text, spelling), time: 0, finer: '', offset: undefined };
  const [, hour = 0, minute = 0, second = 0, fraction = '', half, zone] = clock;
  if ((half ? +hour < 1 || +hour > 12 : +hour > 23) || +minute > 59 || +second > 59) {
    throw new Misfit('is not a time of day', 'correct the time');
  }
  const hours = half ? (+hour % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : +hour;
  return {
    day: readDay(text.slice(0, clock.index), spelling),
    time: hours * HOUR + +minute * MINUTE + +second * SECOND + +fraction.slice(0, 3).padEnd(3, '0'),
    finer: fraction.slice(3).replace(/0+$/, ''),
    offset: zone === undefined ? undefined : readOffset(zone),
  };
}

/** A day as `yyyy-mm-dd`. Midnight is how spreadsheets and many APIs write a plain date. */
export function readDate(data: unknown, spelling: Spelling): string {
  const { day, time } = readMoment(data, spelling);
  if (time === 0) return day;
  throw new Misfit('has a time of day', 'use `type: datetime`, or take the day with date(…, "Europe/Berlin")');
}

function localInstant(wall: number, timezone: string | undefined): number {
  if (!timezone) {
    throw new Misfit('has no UTC offset', 'set `timezone` in the spec, or write it with its offset');
  }
  const [instant, other] = instantsAt(wall, timezone);
  if (instant !== undefined && other === undefined) return instant;
  throw new Misfit(
    instant === undefined
      ? `does not exist in ${timezone}: the clocks skip it`
      : `is ambiguous in ${timezone}: the clocks show it twice`,
    'write it with its UTC offset, such as +01:00, since `timezone` cannot settle it',
  );
}

/** An instant in UTC, with three digits after the second, or as many as it has. */
export function readInstant(data: unknown, spelling: Spelling): string {
  const { day, time, finer, offset } = readMoment(data, spelling);
  const wall = Date.parse(day) + time;
  const text = new Date(offset === undefined ? localInstant(wall, spelling.timezone) : wall - offset).toISOString();
  if (text.length !== 24 || text.startsWith('0000')) throw notADate();
  return finer ? `${text.slice(0, -1)}${finer}Z` : text;
}

/** The day as it is written, whatever time and offset follow it. */
export function writtenDay(data: unknown, spelling: Spelling): string {
  return readMoment(data, spelling).day;
}
