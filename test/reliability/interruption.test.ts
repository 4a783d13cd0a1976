import { expect, onTestFinished, test } from 'vitest';
import { expectRecovery, killAt, nth, readyToApply, statusesIn } from './support/interrupting.ts';
import { isWrite } from './support/network.ts';
import { witness } from './support/witness.ts';

// test/live/interruption.test.ts kills at every step, and has the cases that wait.

test('killed after the second of three creates, a later run verifies two and writes nothing', async () => {
  const scene = await readyToApply();
  onTestFinished(scene.close);
  expect(await killAt(scene, nth(2, isWrite), 'after')).toBe(true);
  expect(await expectRecovery(scene)).toEqual(['verified', 'verified', 'unknown']);
});

test('SIGTERM lets the write in flight finish, and records the rest as skipped', async () => {
  const scene = await readyToApply();
  onTestFinished(scene.close);
  const { code, json } = await scene.exec('apply', (step, child) =>
    isWrite(step) ? { first: () => child.kill('SIGTERM') } : undefined,
  );
  expect([code, json.specs[0].results[0].stopped]).toEqual([1, 'the run was told to stop']);
  expect(statusesIn(witness(scene))).toEqual(['verified', 'skipped', 'skipped']);
  expect(scene.crm.writes()).toHaveLength(1);
});

test('a result that cannot be pushed is reported with what was written, and a later run records it', async () => {
  const scene = await readyToApply();
  onTestFinished(scene.close);
  scene.network.fault = ({ name }) =>
    name === 'push ledger' && scene.crm.writes().length > 0 ? { kind: 'error' } : undefined;
  const { code, json } = await scene.run('apply');
  const [{ results, problems }] = json.specs;
  expect(code).toBe(1);
  expect(results[0].outcomes.map(({ status }) => status)).toEqual(['verified', 'verified', 'verified']);
  expect(problems[0].message).toContain('were made, but their result is not recorded');
  expect(statusesIn(witness(scene))).toEqual([]);
  expect(await expectRecovery(scene)).toEqual(['verified', 'verified', 'verified']);
});
