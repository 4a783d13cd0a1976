import { getEventListeners } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { readyToApply, statusesIn } from '../reliability/support/interrupting.ts';
import { contact } from '../reliability/support/scene.ts';
import { witness } from '../reliability/support/witness.ts';

async function ready(job = { wanted: [contact('ada')] }) {
  const scene = await readyToApply(job);
  onTestFinished(scene.close);
  return scene;
}

test('a claim and a result survive a lost push when the fetch after it fails too', async () => {
  const scene = await ready();
  const faults = [
    ['push ledger', 'reset-after'],
    ['ls-refs', 'reset'],
    ['push ledger', 'reset'],
    ['ls-refs', 'error'],
  ];
  scene.network.fault = ({ name }) => (name === faults[0]?.[0] ? { kind: faults.shift()[1] } : undefined);
  const { code } = await scene.run('apply');
  expect([code, faults, statusesIn(witness(scene))]).toEqual([0, [], ['verified']]);
  expect(scene.crm.writes()).toHaveLength(1);
});

test("a forge's error under status 200 is an outage, and spends no approval", async () => {
  const scene = await ready();
  for (const [route, body] of [
    [/permission$/, '{"message":"try again later"}'],
    [/pulls\/\d+$/, '{}'],
  ]) {
    scene.network.fault = ({ name }) => (route.test(name) ? { kind: 'wrong-body', body } : undefined);
    const { code, json } = await scene.run('apply');
    expect([code, json.specs[0].problems[0].message]).toEqual([1, expect.stringContaining('holds no data')]);
  }
  expect(scene.crm.writes()).toEqual([]);
  await scene.run('apply');
  expect(statusesIn(witness(scene))).toEqual(['verified']);
});

test('a sweep does not leave a listener on the stop signal for each plan, which Node would warn about', async () => {
  const scene = await ready({ wanted: [contact('ada'), contact('ben', 'trial.example')] });
  const { signal } = new AbortController();
  const { json } = await scene.run('apply', { signal });
  expect([json.specs[0].results.length, getEventListeners(signal, 'abort').length]).toEqual([2, 1]);
});
