import { ValueError } from '../../../model/errors.ts';
import { dayOf } from '../../../model/values/zone.ts';

/** ical.js parses into jCal (RFC 7265). */
export type Property = [
  name: string,
  parameters: Record<string, string | undefined>,
  type: string,
  ...values: unknown[],
];
export type Component = [name: string, properties: Property[], children: Component[]];

export interface Time {
  /** The reading of a clock on the wall, in milliseconds as if it were in UTC. */
  wall: number;
  /** Undefined for a date and for a floating time. */
  zone: string | undefined;
  isDate: boolean;
}

export function propertiesOf([, properties]: Component, name: string): Property[] {
  return properties.filter((property) => property[0] === name);
}

export function textOf(component: Component, name: string): string {
  return String(propertiesOf(component, name)[0]?.[3] ?? '');
}

export function invalidTime(): ValueError {
  return new ValueError('a date or time is not valid', 'write it as 20260302, 20260302T093000 or 20260302T093000Z');
}

/** Where the first one stands. ical.js reads a time by position, and drops an offset or whatever else follows it. */
export function misspeltTimeIn(text: string): number | undefined {
  const lines = text.matchAll(/^(?:DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)[;:][\s\S]*?\n(?![ \t])/gim);
  for (const { 0: folded, index } of lines) {
    const line = folded.replace(/\n[ \t]/g, '').trimEnd();
    // A period, with its slash, is refused where it matters. An EXDATE that says it is a date takes out the whole day.
    const form = /^(?!EXDATE).*;VALUE=DATE[;:]/i.test(line) ? /^(\d{8}(T000000Z?)?)?$/ : /^(\d{8}(T\d{6}Z?(\/.+)?)?)?$/;
    const values = line.slice(line.indexOf(':', line.lastIndexOf('"')) + 1).split(',');
    if (!values.every((value) => form.test(value))) return index;
  }
  return undefined;
}

/** ical.js inserts the punctuation blindly, so a date that lacks `VALUE=DATE` comes as `2026-03-02T::`. */
export function parseTime(text: unknown, zone?: string): Time {
  if (Array.isArray(text)) throw new ValueError('periods are not supported', 'list only the starts in RDATE');
  const [, day, time, utc] = /^(\d{4}-\d\d-\d\d)(?:T::|T(\d\d:\d\d:\d\d)(Z)?)?$/.exec(String(text)) ?? [];
  const wall = Date.parse(`${day}T${time ?? '00:00:00'}Z`);
  if (Number.isNaN(wall) || dayOf(wall) !== day) throw invalidTime();
  return { wall, zone: time && (utc ? 'UTC' : zone), isDate: !time };
}

export function timesOf(component: Component, name: string): Time[] {
  return propertiesOf(component, name).flatMap(([, { tzid }, , ...values]) =>
    values.map((text) => parseTime(text, tzid)),
  );
}
