import { DAY, HOUR } from '../time.ts';
import { readDate, readInstant, writtenDay } from '../values/date.ts';
import { checkedZone, dayOf, wallClock } from '../values/zone.ts';
import { calculate } from './arithmetic.ts';
import { charge } from './cost.ts';
import { type Functions, type Overload, takes } from './overload.ts';
import { ambient } from './spelling.ts';

type Time = Date | string;

function instant(time: Time, zone?: string): Date {
  charge(10);
  const spelling = zone === undefined ? ambient.spelling : { ...ambient.spelling, timezone: checkedZone(zone) };
  return time instanceof Date ? time : new Date(readInstant(time, spelling));
}

function local(time: Time, zone: string): Date {
  return wallClock(instant(time, zone), checkedZone(zone));
}

function midnight(day: Time): number {
  charge(10);
  return Date.parse(readDate(day, ambient.spelling));
}

function days(from: Time, to: Time): string[] {
  const first = midnight(from);
  const length = Math.max(0, (midnight(to) - first) / DAY + 1);
  charge(10 * length);
  return Array.from({ length }, (_, offset) => dayOf(first + offset * DAY));
}

/** CEL's accessors. The library's own go through the machine's time zone, and are an hour off when that changes. */
function accessor(read: (wall: Date) => number): Overload[] {
  return [
    takes(['time'], (time) => BigInt(read(instant(time)))),
    takes(['time', 'text'], (time, zone) => BigInt(read(local(time, zone)))),
  ];
}

export const timeFunctions: Functions = {
  timestamp: [
    takes(['time'], instant),
    takes(['time', 'text'], instant),
    takes(['int'], (seconds) => new Date(readInstant(new Date(Number(seconds) * 1000), {}))),
  ],
  date: [
    takes(['time'], (time) => writtenDay(time, ambient.spelling)),
    takes(['time', 'text'], (time, zone) => dayOf(local(time, zone))),
  ],
  time: [takes(['time', 'text'], (time, zone) => local(time, zone).toISOString().slice(11, 16))],
  addDays: [takes(['time', 'int'], (day, count) => dayOf(midnight(day) + Number(count) * DAY))],
  days: [takes(['time', 'time'], days)],
  daysBetween: [takes(['time', 'time'], (from, to) => BigInt((midnight(to) - midnight(from)) / DAY))],
  hoursBetween: [takes(['time', 'time'], (from, to) => calculate('/', +instant(to) - +instant(from), HOUR))],
  weekday: [takes(['time'], (day) => BigInt(new Date(midnight(day)).getUTCDay() || 7))],
  getFullYear: accessor((wall) => wall.getUTCFullYear()),
  getMonth: accessor((wall) => wall.getUTCMonth()),
  getDate: accessor((wall) => wall.getUTCDate()),
  getDayOfMonth: accessor((wall) => wall.getUTCDate() - 1),
  getDayOfWeek: accessor((wall) => wall.getUTCDay()),
  getDayOfYear: accessor((wall) => (wall.getTime() - new Date(wall).setUTCMonth(0, 1)) / DAY),
  getHours: accessor((wall) => wall.getUTCHours()),
  getMinutes: accessor((wall) => wall.getUTCMinutes()),
  getSeconds: accessor((wall) => wall.getUTCSeconds()),
};
