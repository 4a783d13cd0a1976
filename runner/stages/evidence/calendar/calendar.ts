import ICAL from 'ical.js';
import { sha256 } from '../../../model/canonical.ts';
import type { Data } from '../../../model/data.ts';
import { InputError, messageOf, ValueError } from '../../../model/errors.ts';
import { compareText } from '../../../model/order.ts';
import type { Reading } from '../../../model/source.ts';
import { DAY } from '../../../model/time.ts';
import { dayOf } from '../../../model/values/zone.ts';
import { MOST, tooDeep, tooMany } from '../formats/limits.ts';
import { lineCounter } from '../formats/text.ts';
import type { Period } from '../sources/period.ts';
import { type Component, invalidTime, misspeltTimeIn, propertiesOf, type Time, textOf, timesOf } from './component.ts';
import { type Context, occurrencesOf } from './occurrences.ts';
import { COLUMNS, type EventRow, toRows } from './rows.ts';
import { ianaZone, zoneFinder } from './zones.ts';

interface Event {
  component: Component;
  uid: string;
  line: number;
  /** As the file has it. */
  text: string;
}

export function readCalendar(file: string, text: string, period: Period): Omit<Reading, 'digest'> {
  checkSize(file, text);
  const calendars = parse(file, text);
  const context = contextFor(file, calendars, period);
  const placed = <T>({ line }: Event, work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw error instanceof ValueError
        ? new InputError({ file, line, message: error.message, fix: error.fix })
        : error;
    }
  };

  const events = latestVersions(eventsIn(file, calendars, text));
  const overrides = new Map<string, Time[]>();
  for (const event of events) {
    placed(event, () => checkTimes(file, event, context));
    const time = placed(event, () => replacedBy(event.component, context));
    if (time && !overrides.get(event.uid)?.push(time)) overrides.set(event.uid, [time]);
  }
  const lines = new Map<Data, number | undefined>();
  const rows = new Map<string, EventRow>();
  for (const event of events.filter(({ component }) => !isCancelled(component))) {
    placed(event, () => {
      const occurrences = occurrencesOf(event.component, overrides.get(event.uid) ?? [], context);
      for (const row of toRows(event.component, event.uid, occurrences, period.timezone)) {
        if (rows.has(row.id)) throw new ValueError('another event has the same UID', 'give each event its own');
        if (rows.set(row.id, row).size > MOST.occurrences) throw context.tooMany();
        lines.set(row, event.line);
      }
    });
  }
  return {
    value: [...rows.values()].sort((a, b) => a.start.getTime() - b.start.getTime() || compareText(a.id, b.id)),
    columns: COLUMNS,
    placeOf: (row) => (lines.has(row) ? { file, line: lines.get(row) } : undefined),
  };
}

/** Ahead of ical.js, which nests without end, and takes quadratic time over the parameters of a line. */
function checkSize(file: string, text: string): void {
  let [depth, parameters] = [0, 0];
  for (const [part, begin, end] of text.matchAll(/\n(?![ \t])(?:(BEGIN:)|(END:))?|(?<!\\);[\w-]+=/gi)) {
    parameters = part.startsWith(';') ? parameters + 1 : 0;
    if (parameters > MOST.parameters) throw tooMany(file, 'parameters in one line', MOST.parameters);
    if (end) depth--;
    if (begin && ++depth >= MOST.depth) throw tooDeep(file);
  }
}

function parse(file: string, text: string): Component[] {
  try {
    if (!/^\s*BEGIN:VCALENDAR/i.test(text)) throw new Error('it does not start with BEGIN:VCALENDAR');
    if (!/END:VCALENDAR$/i.test(text.trimEnd())) throw new Error('it is cut off before END:VCALENDAR');
    // Editors leave spaces at the ends of lines. Only those before a fold belong to the text.
    const parsed = ICAL.parse(text.trim().replace(/(?<![ \t])[ \t]+\n(?![ \t])/g, '\n'));
    return typeof parsed[0] === 'string' ? [parsed] : parsed;
  } catch (error) {
    const message = `this is not a whole calendar: ${messageOf(error).slice(0, 200)}`;
    throw new InputError({ file, message, fix: 'export it again as iCalendar (.ics)' });
  }
}

/** A feed's reader cannot mend it, so a misspelt time counts only where it can change what the window holds. */
function checkTimes(file: string, { component, line, text }: Event, context: Context): void {
  const offset = misspeltTimeIn(text);
  if (offset === undefined) return;
  const movesOthers = ['rdate', 'recurrence-id'].some((name) => propertiesOf(component, name).length > 0);
  const around = { ...context, from: context.from - DAY, to: context.to + DAY };
  if (!movesOthers && occurrencesOf(component, [], around).length === 0) return;
  const { message, fix } = invalidTime();
  throw new InputError({ file, line: line + lineCounter(text)(offset) - 1, message, fix });
}

function childrenOf(calendars: readonly Component[], kind: string): Component[] {
  return calendars.flatMap(([, , children]) => children.filter(([name]) => name === kind));
}

function contextFor(file: string, calendars: readonly Component[], { from, to, timezone }: Period): Context {
  let spent = 0;
  function spend(days: number): void {
    spent += days;
    if (spent > MOST.recurrences) throw tooMany(file, 'days to try for recurrences', MOST.recurrences);
  }
  const zoneNamed = zoneFinder(childrenOf(calendars, 'vtimezone'), spend);
  const home = ianaZone(timezone);
  const floating = calendars.map((calendar) => textOf(calendar, 'x-wr-timezone')).find(Boolean);
  return {
    from: home(Date.parse(from)),
    to: home(Date.parse(to) + DAY),
    spend,
    tooMany: () => tooMany(file, 'occurrences', MOST.occurrences),
    instantOf({ wall, isDate, zone = floating }) {
      return (isDate || zone === undefined ? home : zoneNamed(zone))(wall);
    },
  };
}

function eventsIn(file: string, calendars: readonly Component[], text: string): Event[] {
  const lineAt = lineCounter(text);
  const starts = Array.from(text.matchAll(/^BEGIN:VEVENT/gim), ({ index }) => index);
  const components = childrenOf(calendars, 'vevent');
  if (components.length !== starts.length) {
    const fix = 'look for a BEGIN or END line that is missing or out of place';
    throw new InputError({ file, message: 'an event stands inside another part of the calendar, or outside it', fix });
  }
  return components.map((component, nth) => ({
    component,
    uid: textOf(component, 'uid') || sha256(textOf(component, 'dtstart') + textOf(component, 'summary')).slice(0, 32),
    line: lineAt(starts[nth] ?? 0),
    text: text.slice(starts[nth], starts[nth + 1]).split(/^(?=END:VEVENT)/im, 1)[0] ?? '',
  }));
}

/** A file may hold several revisions of an event, or the same one twice. */
function latestVersions(events: readonly Event[]): Event[] {
  const versions = new Map<string, Event[]>();
  const sequence = ({ component }: Event) => Number(textOf(component, 'sequence'));
  for (const event of events) {
    const key = `${event.uid}\n${textOf(event.component, 'recurrence-id')}`;
    const known = versions.get(key) ?? [];
    const [rival] = known;
    if (!rival || sequence(event) > sequence(rival)) versions.set(key, [event]);
    else if (
      sequence(event) === sequence(rival) &&
      JSON.stringify(event.component) !== JSON.stringify(rival.component)
    ) {
      known.push(event);
    }
  }
  return [...versions.values()].flat();
}

function replacedBy(event: Component, { to }: Context): Time | undefined {
  const [time] = timesOf(event, 'recurrence-id');
  if (time && time.wall < to + DAY && propertiesOf(event, 'recurrence-id')[0]?.[1].range) {
    throw new ValueError(
      'RANGE=THISANDFUTURE is not supported',
      `end the series before ${dayOf(time.wall)} and start another`,
    );
  }
  return time;
}

function isCancelled(event: Component): boolean {
  return textOf(event, 'status').trim().toUpperCase() === 'CANCELLED';
}
