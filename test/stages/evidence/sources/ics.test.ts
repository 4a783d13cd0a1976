import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { OutageError } from '../../../../runner/model/errors.ts';
import { read, readIn, refusal, scratch } from './scratch.ts';

// The window is 23 to 31 March 2026 in Berlin, where summer time begins on the 29th.
const event = (lines, uid = 'a') => `BEGIN:VEVENT\nUID:${uid}\n${lines.replaceAll(' | ', '\n')}\nEND:VEVENT\n`;
const calendar = (...parts) =>
  `BEGIN:VCALENDAR\nVERSION:2.0\n${parts.join('')}END:VCALENDAR\n`.replaceAll('\n', '\r\n');
const rows = async (...parts) => (await read('ics', calendar(...parts))).value;
const starts = async (...parts) =>
  (await rows(...parts)).map(({ start }) => start.toISOString().slice(8, 16)).join(' ');

const mondays = 'DTSTART;TZID=Europe/Berlin:20160104T090000 | DURATION:PT1H | RRULE:FREQ=WEEKLY';
const observance = (kind, month, from, to) =>
  `BEGIN:${kind}\nDTSTART:16010101T020000\nTZOFFSETFROM:${from}\nTZOFFSETTO:${to}\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=${month}\nEND:${kind}\n`;
const custom = `BEGIN:VTIMEZONE\nTZID:Custom\n${observance('STANDARD', 10, '+0200', '+0100')}${observance('DAYLIGHT', 3, '+0100', '+0200')}END:VTIMEZONE\n`;

test.each([
  ['an IANA zone without VTIMEZONE', ';TZID=America/New_York', '23T13:00 30T13:00'],
  ['a Windows zone without VTIMEZONE', ';TZID="W. Europe Standard Time"', '23T08:00 30T07:00'],
  ["the file's own zone", ';TZID=Custom', '23T08:00 30T07:00'],
  ['a floating time', '', '23T08:00 30T07:00'],
])('a series in %s keeps its wall time', async (_, zone, expected) => {
  expect(await starts(custom, event(mondays.replace(';TZID=Europe/Berlin', zone)))).toBe(expected);
});

test.each([
  ['EXDATE in UTC', `${mondays} | EXDATE:20260316T080000Z,20260323T080000Z`, '30T07:00'],
  ['EXDATE on two lines', `${mondays} | EXDATE:20260316T080000Z,202603\n 23T080000Z`, '30T07:00'],
  ['EXDATE as a date', `${mondays} | EXDATE;VALUE=DATE:20260330`, '23T08:00'],
  ['EXDATE as a date with a time', `${mondays} | EXDATE;VALUE=DATE:20260330T070000Z`, '23T08:00'],
  ['RDATE', `${mondays} | RDATE;TZID=Europe/Berlin:20260323T090000,20260325T120000`, '23T08:00 25T11:00 30T07:00'],
  ['UNTIL at the last start', `${mondays};UNTIL=20260330T070000Z`, '23T08:00 30T07:00'],
  ['UNTIL just before it', `${mondays};UNTIL=20260330T065959Z`, '23T08:00'],
  ['UNTIL as a date', `${mondays};UNTIL=20260323`, '23T08:00'],
  ['a cancelled series', `${mondays} | STATUS:CANCELLED`, ''],
  ['a rule that never matches', 'DTSTART:20200101T090000Z | RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30', ''],
  ['an end at the first midnight', 'DTSTART:20260322T220000Z | DTEND:20260322T230000Z', ''],
  ['a start before the window', 'DTSTART:20260301T220000Z | DTEND:20260324T000000Z', '01T22:00'],
  ['a time that summer time skips', 'DTSTART;TZID=Custom:20260329T023000', '29T01:30'],
])('%s', async (_, lines, expected) => {
  expect(await starts(custom, event(lines))).toBe(expected);
});

test.each([
  ['19970805', 'WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO', '1997-08-05 1997-08-10 1997-08-19 1997-08-24'],
  ['19970805', 'WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU', '1997-08-05 1997-08-17 1997-08-19 1997-08-31'],
  ['19970930', 'MONTHLY;COUNT=3;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1', '1997-09-30 1997-10-31 1997-11-28'],
  ['19970922', 'MONTHLY;COUNT=3;BYDAY=-2MO', '1997-09-22 1997-10-20 1997-11-17'],
  ['19970131', 'MONTHLY;COUNT=3', '1997-01-31 1997-03-31 1997-05-31'],
  ['19970519', 'YEARLY;COUNT=3;BYDAY=20MO', '1997-05-19 1998-05-18 1999-05-17'],
  ['19920229', 'YEARLY', '2000-02-29 2004-02-29'],
  ['19901106', 'YEARLY;INTERVAL=5;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8', '2000-11-07'],
])('from %s, %s', async (start, rule, days) => {
  const text = calendar(event(`DTSTART:${start}T090000 | RRULE:FREQ=${rule}`));
  const { value } = await read('ics', text, {}, { window: { from: '1997-01-01', to: '2004-12-31' } });
  expect(value.map(({ day }) => day).join(' ')).toBe(days);
});

test('overrides move occurrences in, out and away, and keep their ids', async () => {
  const moved = await rows(
    event('RECURRENCE-ID:20260316T080000Z | DTSTART:20260324T100000Z | DURATION:PT90M'),
    event(mondays),
    event('RECURRENCE-ID;TZID=Europe/Berlin:20260323T090000 | DTSTART:20260501T100000Z'),
    event('RECURRENCE-ID:20260330T070000Z | STATUS:CANCELLED'),
    event(mondays.replace('090000', '080000'), 'b'),
  );
  expect(moved.map(({ id, minutes }) => `${id} ${minutes}`)).toEqual([
    'b/2026-03-23T07:00:00Z 60',
    'a/2026-03-16T08:00:00Z 90',
    'b/2026-03-30T06:00:00Z 60',
  ]);
});

test('spaces at the ends of lines do not count, except before a fold', async () => {
  const text = calendar(event(`${mondays};BYDAY=TU | SUMMARY:Two\n words`)).replaceAll('\r\n', ' \r\n');
  expect((await read('ics', text)).value).toMatchObject([
    { summary: 'Two words', day: '2026-03-24' },
    { day: '2026-03-31' },
  ]);
});

test('the latest revision of an event counts, once', async () => {
  const revision = (sequence) => event(`SEQUENCE:${sequence} | DTSTART:2026032${sequence}T100000Z`);
  expect(await starts(revision(4), revision(5), revision(5), revision(3))).toBe('25T10:00');
});

test('all-day events keep their days', async () => {
  expect(
    await rows(event('DTSTART;VALUE=DATE:20260320 | DTEND;VALUE=DATE:20260325'), event('DTSTART:20260329', 'b')),
  ).toMatchObject([
    { allDay: true, day: '2026-03-20', lastDay: '2026-03-24' },
    { allDay: true, day: '2026-03-29', lastDay: '2026-03-29', hours: 23 },
  ]);
});

test('a misspelt time that cannot touch the window holds nothing up', async () => {
  const old = event('DTSTART:20150302T090000-0500 | RRULE:FREQ=WEEKLY;COUNT=3', 'old');
  const task = 'BEGIN:VTODO\nDTSTART:2015-03-02\nEND:VTODO\n';
  expect(await starts(old, event(mondays), task)).toBe('23T08:00 30T07:00');
});

test("Outlook's all-day event from midnight to midnight is one", async () => {
  const lines = 'DTSTART;TZID=Europe/Berlin:20260324T000000 | DURATION:P1D | X-MICROSOFT-CDO-ALLDAYEVENT:TRUE';
  expect(await rows(event(lines))).toMatchObject([{ allDay: true, day: '2026-03-24', lastDay: '2026-03-24' }]);
});

test('text is unescaped and unfolded, even inside a character', async () => {
  const text = calendar(
    event('DTSTART:20260323T233000Z | SUMMARY:Caf\xc3\n \xa9\\, 2 | ATTENDEE;PARTSTAT=DECLINED:MAILTO:A@example.com'),
  );
  const { value, placeOf } = await read('ics', Buffer.from(text, 'latin1'));
  expect(value).toMatchObject([
    { id: 'a', summary: 'Café, 2', day: '2026-03-24', attendees: [{ email: 'a@example.com', status: 'declined' }] },
  ]);
  expect(placeOf(value[0]).line).toBe(3);
});

test.each([
  ['periods', `${mondays} | RDATE;VALUE=PERIOD:20260324T090000Z/PT1H`],
  ['EXRULE', `${mondays} | EXRULE:FREQ=MONTHLY`],
])('a series with %s is refused', async (word, lines) => {
  expect(await refusal(rows(event(lines)))).toMatch(new RegExp(`^3: ${word}.* not supported`));
});

const endless = 'DTSTART:10000101T090000Z | RRULE:FREQ=YEARLY;COUNT=999999';

test.each([
  ['a login page', '<html>', /does not start with BEGIN:VCALENDAR/],
  ['a cut-off file', calendar(event(mondays)).slice(0, -15), /cut off/],
  ['an event inside an event', calendar(`BEGIN:VEVENT\n${event(mondays)}END:VEVENT\n`), /inside another/],
  ['an unknown zone', calendar(event('DTSTART;TZID=IST:20260324T090000')), /^3: the time zone "IST" is unknown/],
  ['30 February', calendar(event('DTSTART:20260230T090000Z')), /^3: a date or time is not valid/],
  ['a time with an offset', calendar(event('DTSTART:20260324T090000-0500')), /^5: a date or time is not valid/],
  ['an offset that moves an event into the window', calendar(event('DTSTART:20260322T200000-0500')), /^5: a date or/],
  ['a time with a fraction', calendar(event('DTSTART:20260324T090000.000Z')), /^5: a date or time/],
  ['a date with a time', calendar(event('DTSTART;VALUE=DATE:20260324T090000')), /^5: a date or time/],
  ['an indented line', calendar(event('DTSTART:20260324T090000Z\n  DTEND:20260324T100000Z')), /^5: a date or/],
  ['dates without commas', calendar(event(`${mondays} | EXDATE:20260323T080000Z;20260330T070000Z`)), /^8: a date or/],
  ['two starts', calendar(event('DTSTART:20260324T090000Z | DTSTART:20260325T090000Z')), /^3: .*two DTSTART/],
  ['an end before the start', calendar(event('DTSTART:20260324T090000Z | DTEND:20260324T080000Z')), /ends before/],
  ['a rule by seconds', calendar(event('DTSTART:20260324T090000Z | RRULE:FREQ=SECONDLY')), /FREQ=SECONDLY/],
  ['a changed range', calendar(event('RECURRENCE-ID;RANGE=THISANDFUTURE:20260105T080000Z')), /THISANDFUTURE/],
  ['one UID twice', calendar(event('DTSTART:20260324T090000Z'), event('DTSTART:20260325T090000Z')), /^7: .*same UID/],
  ['deep nesting', calendar('BEGIN:X\n'.repeat(100)), /deeper than 100/],
  ['endless parameters', calendar(event(`SUMMARY${';A=b'.repeat(1001)}:x`)), /1,000 parameters/],
  ['endless rules', calendar(...[...'abcdef'].map((uid) => event(endless, uid))), /limit of 2,000,000 days/],
])('%s is refused', async (_, text, message) => {
  expect(await refusal(read('ics', text))).toMatch(message);
});

test('a private address is fetched, and never shown or redirected', async () => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    if (url === '/private/ok') response.end(calendar(event(mondays)));
    else if (url === '/private/moved') response.writeHead(302, { location: '/private/ok' }).end();
    else response.writeHead(200, { 'content-length': 999 }).write('BEGIN', () => response.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const base = `http://127.0.0.1:${server.address().port}/private`;
  const fetched = (URL) => readIn(scratch(), { type: 'ics', url: { secret: 'URL' } }, { env: { URL } });

  expect((await fetched(`${base}/ok`)).value).toHaveLength(2);
  for (const path of ['moved', 'cut']) {
    const error = await fetched(`${base}/${path}`).catch((error) => error);
    expect(error).toBeInstanceOf(OutageError);
    expect(error.message).not.toMatch('private');
  }
  expect(await refusal(fetched(`${base.replace('//', '//me:pass@')}/ok`))).toMatch('not a plain https URL');
  expect(asked).toEqual(['/private/ok', '/private/moved', '/private/cut']);
});
