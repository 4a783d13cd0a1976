import { ValueError } from '../errors.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';

interface Zone {
  format: Intl.DateTimeFormat;
  /** The offset at each UTC midnight that was asked about. Intl is too slow to ask for every record. */
  midnights: Map<number, number>;
}

const zones = new Map<string, Zone>();

function unknownZone(): ValueError {
  return new ValueError('the time zone is unknown', 'use an IANA name, such as Europe/Berlin or UTC');
}

function zoneNamed(timeZone: string): Zone {
  let zone = zones.get(timeZone);
  if (zone) return zone;
  try {
    zone = { format: new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }), midnights: new Map() };
  } catch {
    throw unknownZone();
  }
  zones.set(timeZone, zone);
  return zone;
}

/** Abbreviations are left out: Intl takes `BST` for Bangladesh, and `EST` knows no summer. */
export function isTimeZone(name: string): boolean {
  try {
    return name === 'UTC' || (name.includes('/') && Boolean(zoneNamed(name)));
  } catch {
    return false;
  }
}

export function checkedZone(name: string): string {
  if (isTimeZone(name)) return name;
  throw unknownZone();
}

function askOffset({ format }: Zone, instant: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /([+−-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(format.format(instant)) ?? [];
  return (sign === '+' ? 1 : -1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
}

function offsetAtMidnight(zone: Zone, day: number): number {
  const offset = zone.midnights.get(day) ?? askOffset(zone, day * DAY);
  zone.midnights.set(day, offset);
  return offset;
}

function offsetAt(instant: number, timeZone: string): number {
  if (timeZone === 'UTC') return 0;
  const zone = zoneNamed(timeZone);
  const day = Math.floor(instant / DAY);
  const offset = offsetAtMidnight(zone, day);
  return offset === offsetAtMidnight(zone, day + 1) ? offset : askOffset(zone, instant);
}

/** A date whose UTC fields show what the zone's clocks show at this instant. */
export function wallClock(instant: Date, timeZone: string): Date {
  return new Date(instant.getTime() + offsetAt(instant.getTime(), timeZone));
}

/** The instants at which the zone's clocks show this time: none when they skip it, two when they repeat it. */
export function instantsAt(wall: number, timeZone: string): number[] {
  const offsets = new Set([offsetAt(wall - DAY, timeZone), offsetAt(wall + DAY, timeZone)]);
  return [...offsets]
    .map((offset) => wall - offset)
    .filter((instant) => instant + offsetAt(instant, timeZone) === wall);
}

/** The UTC day, as `yyyy-mm-dd`. */
export function dayOf(instant: Date | number): string {
  const date = new Date(instant);
  const year = date.getUTCFullYear();
  if (year >= 1 && year <= 9999) return date.toISOString().slice(0, 10);
  throw new ValueError('the date lies outside the years 1 to 9999', 'correct the date');
}

export function addDays(day: string, days: number): string {
  return dayOf(Date.parse(day) + days * DAY);
}
