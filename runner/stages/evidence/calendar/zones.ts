import { findIana } from 'windows-iana';
import { ValueError } from '../../../model/errors.ts';
import { DAY, HOUR, MINUTE } from '../../../model/time.ts';
import { instantsAt, isTimeZone } from '../../../model/values/zone.ts';
import { type Component, parseTime, propertiesOf, textOf, timesOf } from './component.ts';
import { expand, type Rule } from './rule.ts';

/** From a wall time to its instant. As RFC 5545 says, a time that occurs twice is the first. */
export type Zone = (wall: number) => number;

const YEAR = 366 * DAY;

export function ianaZone(name: string): Zone {
  // A time that the clocks skip keeps the offset from before the gap.
  const zone: Zone = (wall) => instantsAt(wall, name)[0] ?? zone(wall - HOUR) + HOUR;
  return zone;
}

/** An IANA name goes before the file's own definition, which often holds only the current rules. */
export function zoneFinder(definitions: readonly Component[], spend: (days: number) => void): (name: string) => Zone {
  const defined = new Map(definitions.map((definition) => [textOf(definition, 'tzid'), definition]));
  const zones = new Map<string, Zone>();
  function find(name: string): Zone {
    if (isTimeZone(name)) return ianaZone(name);
    const definition = defined.get(name);
    if (definition) return definedZone(definition, spend);
    const [iana] = name === 'GMT' ? ['UTC'] : findIana(name as Parameters<typeof findIana>[0], '001');
    if (iana) return ianaZone(iana);
    throw new ValueError(`the time zone "${name}" is unknown`, 'export it with its VTIMEZONE, or use an IANA name');
  }
  return (name) => {
    const zone = zones.get(name) ?? find(name);
    zones.set(name, zone);
    return zone;
  };
}

function offsetOf(observance: Component, name: string): number {
  const [, sign, hours, minutes] = /^([+-])(\d\d):(\d\d)/.exec(textOf(observance, name)) ?? [];
  if (!sign) throw new ValueError(`a VTIMEZONE has no valid ${name.toUpperCase()}`, 'export the calendar again');
  return Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

function definedZone([, , observances]: Component, spend: (days: number) => void): Zone {
  const byYear = new Map<number, { wall: number; offset: number }[]>();
  function changesUpTo(limit: number): { wall: number; offset: number }[] {
    return observances.flatMap((observance) => {
      const [before, offset] = [offsetOf(observance, 'tzoffsetfrom'), offsetOf(observance, 'tzoffsetto')];
      const listed = [...timesOf(observance, 'dtstart'), ...timesOf(observance, 'rdate')].map(({ wall }) => wall);
      spend(listed.length);
      const ruled = propertiesOf(observance, 'rrule').flatMap(([, , , value]) => {
        const rule = value as Rule;
        const end = Math.min(limit, rule.until ? parseTime(rule.until).wall + DAY : limit);
        return expand(rule, listed[0] ?? 0, end - 2 * YEAR, end, spend);
      });
      // A time in the gap of a change keeps the offset from before it.
      return [...listed, ...ruled].map((wall) => ({ wall: wall + Math.max(0, offset - before), offset }));
    });
  }
  return (wall) => {
    const year = Math.ceil(wall / YEAR);
    const changes = byYear.get(year) ?? changesUpTo(year * YEAR).sort((a, b) => b.wall - a.wall);
    byYear.set(year, changes);
    const change = changes.find((candidate) => candidate.wall <= wall);
    if (!change) throw new ValueError("a time lies before its zone's first rule", 'export the calendar again');
    return wall - change.offset;
  };
}
