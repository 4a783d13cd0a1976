import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { addDays } from '../../runner/model/values/zone.ts';
import { windowAt } from '../../runner/model/window.ts';
import { git } from '../stages/evidence/sources/scratch.ts';
import { createWorld } from '../support/world.ts';
import { startRedmine } from './servers/redmine.ts';

const EXAMPLE = 'specs/examples/hours';
const shipped = (name) => readFileSync(new URL(`../../${EXAMPLE}/${name}`, import.meta.url), 'utf8');

// The example's window holds each weekday once.
const { from } = windowAt({ window: { back: 7 }, timezone: 'Europe/Berlin' }, new Date());
const [mon, tue, wed, thu, fri] = [1, 2, 3, 4, 5].map((day) =>
  addDays(from, (day + 7 - new Date(from).getUTCDay()) % 7),
);
const answers = (...rows) => ({ [`${EXAMPLE}/answers.csv`]: ['day,project,hours,comment', ...rows].join('\n') });
const fromCalendar = [
  ...[mon, tue, wed, thu, fri].map((day) => `${day} Website 0.25 Stand-up`),
  `${wed} Internal 1.5 Planning`,
].sort();

let redmine: Awaited<ReturnType<typeof startRedmine>>;
beforeAll(async () => {
  redmine = await startRedmine();
});
afterAll(() => redmine?.stop());
afterEach(async () => {
  for (const { id, user } of await entries()) {
    await redmine.request(
      user.id === redmine.users.worker.id ? 'worker' : 'colleague',
      'DELETE',
      `/time_entries/${id}.json`,
    );
  }
});

const entries = async () => (await redmine.request('reader', 'GET', '/time_entries.json?limit=100')).time_entries;
const booked = async () =>
  (await entries()).map((e) => `${e.spent_on} ${e.project.name} ${e.hours} ${e.comments}`).sort();

function bookByHand(login, spent_on, hours) {
  const time_entry = { project_id: 1, activity_id: 8, spent_on, hours, comments: 'By hand' };
  return redmine.request(login, 'POST', '/time_entries.json', { time_entry });
}

function hoursWorld(spec = shipped('spec.yaml')) {
  const { url, users } = redmine;
  return createWorld({
    files: {
      'specs/hours.yaml': spec,
      ...Object.fromEntries(['calendar.ics', 'answers.csv'].map((name) => [`${EXAMPLE}/${name}`, shipped(name)])),
    },
    env: {
      REDMINE_URL: url,
      REDMINE_USER_ID: `${users.worker.id}`,
      REDMINE_READ_KEY: users.reader.key,
      REDMINE_WRITE_KEY: users.worker.key,
    },
  });
}

test('calendar, commits and answers are booked, and undone', async () => {
  const world = await hoursWorld();
  for (const [email, time] of [
    ['me', '12:05'],
    ['me', '12:50'],
    ['me', '14:10'],
    ['other', '16:00'],
  ]) {
    git(world.root, ['commit', '--allow-empty', '-m', 'Work'], {
      GIT_AUTHOR_EMAIL: `${email}@example.com`,
      GIT_AUTHOR_DATE: `${tue}T${time}:00Z`,
    });
  }
  await bookByHand('worker', mon, 1);
  await bookByHand('colleague', mon, 9);
  const byHand = await booked();
  world.write(answers(`${mon},website,6.5,Checkout & <cart>`, `${wed},internal,0,Cancelled`));

  const first = await world.cycle();
  expect(first.statuses, first.output).toEqual(Array(5).fill('verified'));
  const ours = [
    `${mon} Website 6.5 Checkout & <cart>`,
    `${tue} Website 2.25 Stand-up; Development`,
    ...[wed, thu, fri].map((day) => `${day} Website 0.25 Stand-up`),
  ];
  expect(await booked()).toEqual([...byHand, ...ours].sort());
  expect(await world.plan()).toMatchObject({ code: 0, operations: [], leftOut: [] });

  world.write(answers(`${mon},website,1.005,Shorter`, `${wed},internal,0,Cancelled`));
  const second = await world.cycle();
  expect(second.statuses).toEqual(['verified']);
  expect(await booked()).toContain(`${mon} Website 1.01 Shorter`);

  expect((await world.undo(second.id)).statuses).toEqual(['verified']);
  expect(await booked()).toEqual([...byHand, ...ours].sort());
  expect((await world.undo(first.id)).statuses).toEqual(Array(5).fill('verified'));
  expect(await booked()).toEqual(byHand);
});

test('an entry corrected by hand survives the next run', async () => {
  const world = await hoursWorld();
  await world.cycle();
  expect(await booked()).toEqual(fromCalendar);
  const { id } = (await entries()).find(({ project }) => project.name === 'Internal');
  await redmine.request('worker', 'PUT', `/time_entries/${id}.json`, { time_entry: { hours: 2 } });

  world.write(answers(`${fri},website,3,Release`, `${thu},website,0,Day off`));
  const next = await world.cycle();
  expect(next.proposed.leftOut).toMatchObject([{ key: `writepath/${wed}/internal`, cause: 'corrected' }]);
  expect(next.statuses).toEqual(['verified', 'verified']);
  expect(await booked()).toEqual(expect.arrayContaining([`${wed} Internal 2 Planning`, `${fri} Website 3 Release`]));
  expect(await booked()).not.toContain(`${thu} Website 0.25 Stand-up`);
});

test('a field that Redmine silently ignores ends as a mismatch, after one write', async () => {
  const world = await hoursWorld(
    shipped('spec.yaml').replace('write: comments', 'write: comment, read: item.comments'),
  );
  const { code, statuses } = await world.cycle();
  expect({ code, statuses }).toEqual({ code: 4, statuses: ['mismatch', ...Array(5).fill('skipped')] });
  await world.apply();
  expect(await entries()).toMatchObject([{ comments: null }]);
});

test('a day gets no hours beyond ten, counting those booked by hand', async () => {
  const world = await hoursWorld();
  await bookByHand('worker', mon, 4);
  await bookByHand('worker', tue, 4);
  world.write(answers(`${mon},website,6.25,Too long`, `${tue},website,6,Just fits`));
  const { proposed } = await world.cycle();
  expect(proposed.leftOut).toMatchObject([
    { reason: expect.stringContaining(`${mon} would come to more than 10 hours`) },
  ]);
  expect((await booked()).filter((entry) => entry.startsWith(mon))).toEqual([`${mon} Website 4 By hand`]);
  expect(await booked()).toContain(`${tue} Website 6 Just fits`);
});

test("the veto holds where the planner's totals are wrong", async () => {
  const world = await hoursWorld(shipped('spec.yaml').replace('.hours <= 10', '.hours <= 24'));
  world.write(answers(`${wed},website,9,With the planning it makes 10.5`));
  const { proposed } = await world.cycle();
  expect(proposed).toMatchObject({ code: 3, leftOut: [{ cause: 'vetoed' }, { cause: 'vetoed' }] });
  expect(await booked()).toEqual(fromCalendar.filter((entry) => !entry.startsWith(wed)));
});

test("someone else's key writes nothing", async () => {
  const world = await hoursWorld();
  await world.approve((await world.propose()).plan);
  const { code, output } = await world.apply({ env: { REDMINE_WRITE_KEY: redmine.users.colleague.key } });
  expect(code).toBe(3);
  expect(output).toContain('to be the user REDMINE_USER_ID');
  expect(await booked()).toEqual([]);
});
