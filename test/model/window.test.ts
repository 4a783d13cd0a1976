import { expect, test } from 'vitest';
import { windowAt } from '../../runner/model/window.ts';

const now = new Date('2026-03-29T22:30:00Z');

test.each([
  [{}, undefined],
  [{ window: { back: 0 } }, { from: '2026-03-29', to: '2026-03-29' }],
  [
    { window: { back: 7, ahead: -1 }, timezone: 'Europe/Berlin' },
    { from: '2026-03-23', to: '2026-03-29' },
  ],
  [
    { window: { back: 29, ahead: 3 }, timezone: 'America/Los_Angeles' },
    { from: '2026-02-28', to: '2026-04-01' },
  ],
])('the window of %j', (document, expected) => {
  expect(windowAt(document, now)).toEqual(expected);
});
