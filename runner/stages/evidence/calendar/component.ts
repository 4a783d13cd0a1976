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

/** ical.js inserts the punctuation blindly, so a date that lacks `VALUE=DATE` comes as `2026-03-02T::`. */
export function parseTime(text: unknown, zone?: string): Time {
  if (Array.isArray(text)) throw new ValueError('periods are not supported', 'list only the starts in RDATE');
  const [, day, time, utc] = /^(\d{4}-\d\d-\d\d)(?:T::|T(\d\d:\d\d:\d\d)(Z)?)?$/.exec(String(text)) ?? [];
  const wall = Date.parse(`${day}T${time ?? '00:00:00'}Z`);
  if (Number.isNaN(wall) || dayOf(wall) !== day) {
    throw new ValueError('a date or time is not valid', 'write it as 20260302 or 20260302T093000');
  }
  return { wall, zone: time && (utc ? 'UTC' : zone), isDate: !time };
}

export function timesOf(component: Component, name: string): Time[] {
  return propertiesOf(component, name).flatMap(([, { tzid }, , ...values]) =>
    values.map((text) => parseTime(text, tzid)),
  );
}
