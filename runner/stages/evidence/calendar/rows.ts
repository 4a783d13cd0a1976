import type { DataMap } from '../../../model/data.ts';
import { HOUR, MINUTE } from '../../../model/time.ts';
import { dayOf, wallClock } from '../../../model/values/zone.ts';
import { type Component, propertiesOf, textOf } from './component.ts';
import type { Occurrence } from './occurrences.ts';

export const COLUMNS = [
  ...['id', 'uid', 'summary', 'description', 'location', 'categories', 'status', 'busy', 'organizer', 'attendees'],
  ...['start', 'end', 'day', 'lastDay', 'allDay', 'minutes', 'hours'],
];

export type EventRow = DataMap & { id: string; start: Date };

export function toRows(
  event: Component,
  uid: string,
  occurrences: readonly Occurrence[],
  timezone: string,
): EventRow[] {
  if (occurrences.length === 0) return [];
  const details = detailsOf(event);
  const dayAt = (instant: number) => dayOf(wallClock(new Date(instant), timezone));
  return occurrences.map(({ start, end, allDay, slot }) => ({
    id: slot ? `${uid}/${slot}` : uid,
    uid,
    ...details,
    start: new Date(start),
    end: new Date(end),
    day: dayAt(start),
    lastDay: dayAt(Math.max(start, end - 1)),
    allDay,
    minutes: BigInt(Math.round((end - start) / MINUTE)),
    hours: (end - start) / HOUR,
  }));
}

function detailsOf(event: Component): DataMap {
  const word = (name: string) => textOf(event, name).trim().toLowerCase();
  const address = (uri: unknown) =>
    String(uri)
      .toLowerCase()
      .replace(/^mailto:/, '');
  return {
    summary: textOf(event, 'summary'),
    description: textOf(event, 'description'),
    location: textOf(event, 'location'),
    categories: propertiesOf(event, 'categories').flatMap(([, , , ...names]) => names.map(String)),
    status: word('status') || 'confirmed',
    busy: word('transp') !== 'transparent',
    organizer: address(word('organizer')),
    attendees: propertiesOf(event, 'attendee').map(([, { partstat = 'needs-action' }, , uri]) => ({
      email: address(uri),
      status: partstat.toLowerCase(),
    })),
  };
}
