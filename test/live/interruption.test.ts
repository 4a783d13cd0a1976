import { describe, expect, onTestFinished, test } from 'vitest';
import { expectRecovery, JOBS, killAt, nth, readyToApply, statusesIn } from '../reliability/support/interrupting.ts';
import { isWrite } from '../reliability/support/network.ts';
import { judge } from '../reliability/support/oracle.ts';
import { witness } from '../reliability/support/witness.ts';

/** Matches the claim's push, and every request after it. */
function sinceClaim() {
  let isClaimed = false;
  return ({ name }) => {
    isClaimed ||= name === 'push ledger';
    return isClaimed;
  };
}

describe.each(Object.keys(JOBS))('SIGKILL while applying %s', (job) => {
  test.for(['before', 'after'])(
    '%s each step from the claim on',
    { timeout: 900_000 },
    async (moment, { annotate }) => {
      const killedAt = [];
      for (let wasKilled = true; wasKilled; ) {
        const scene = await readyToApply(JOBS[job]);
        try {
          wasKilled = await killAt(scene, nth(killedAt.length + 1, sinceClaim()), moment);
          if (wasKilled) killedAt.push(scene.network.steps.find(({ fault }) => fault));
          await expectRecovery(scene).catch((error) => {
            throw new Error(`after the kill at step ${killedAt.length}, ${killedAt.at(-1)?.name}`, { cause: error });
          });
        } finally {
          await scene.close();
        }
      }
      await annotate(`${killedAt.length} kills`);
      expect(killedAt.filter(({ name }) => name === 'push ledger').length).toBeGreaterThanOrEqual(2);
      expect(killedAt.filter(isWrite).length).toBeGreaterThanOrEqual(2);
    },
  );
});

describe.each(['SIGINT', 'SIGTERM'])('%s', (signal) => {
  /** Sends the signal at one step. From there on, what `hangs` matches takes effect and gets no answer. */
  async function stopAt(isDue, hangs, annotate) {
    const scene = await readyToApply();
    onTestFinished(scene.close);
    let sentAt: number | undefined;
    const run = await scene.exec('apply', (step, child) => {
      if (sentAt === undefined && isDue(step)) {
        sentAt = performance.now();
        child.kill(signal);
        child.once('exit', () => annotate(`stopped in ${((performance.now() - sentAt) / 1000).toFixed(1)} s`));
      }
      return sentAt !== undefined && hangs(step) ? { kind: 'timeout-after' } : undefined;
    });
    return { scene, run, recorded: statusesIn(witness(scene)) };
  }

  test('stops after the write in flight, with the result recorded', async ({ annotate }) => {
    const { scene, run, recorded } = await stopAt(isWrite, () => false, annotate);
    expect([run.code, recorded]).toEqual([1, ['verified', 'skipped', 'skipped']]);
    await expectRecovery(scene);
  });

  test('records the result though the target hangs, and a later read settles it', async ({ annotate }) => {
    const { scene, run, recorded } = await stopAt(nth(2, isWrite), ({ party }) => party === 'target', annotate);
    expect([run.code, recorded]).toEqual([4, ['verified', 'unknown', 'skipped']]);
    expect(await expectRecovery(scene)).toEqual(['verified', 'verified', 'skipped']);
  });

  test('records the result though the look at the default branch between waves hangs', async ({ annotate }) => {
    const { scene, run, recorded } = await stopAt(isWrite, ({ name }) => name === 'ls-refs', annotate);
    expect([run.code, recorded]).toEqual([1, ['verified', 'skipped', 'skipped']]);
    await expectRecovery(scene);
  });

  test('before the claim spends no approval', async ({ annotate }) => {
    const isTarget = ({ party }) => party === 'target';
    const { scene, run, recorded } = await stopAt(isTarget, isTarget, annotate);
    expect([run.code, recorded, scene.crm.writes()]).toEqual([1, [], []]);
    expect(await expectRecovery(scene)).toEqual(['verified', 'verified', 'verified']);
  });
});

test('eight processes racing from separate clones write once', async () => {
  const scene = await readyToApply();
  onTestFinished(scene.close);
  // No claim goes through until all eight have sent theirs.
  const waiting = [];
  const atTheLine = () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) >= 8) for (const release of waiting) release();
    });
  const clones = Array.from({ length: 8 }, () => scene.world.clone({ shallow: true }));
  const faultFor = ({ name }) => (name === 'push ledger' ? { first: atTheLine } : undefined);
  const runs = await Promise.all(clones.map((cwd) => scene.exec('apply', faultFor, { cwd })));

  expect(runs.map(({ code }) => code)).toEqual(Array(8).fill(0));
  expect(runs.flatMap(({ json }) => json.specs[0].results)).toHaveLength(1);
  expect(scene.crm.writes()).toHaveLength(3);
  const facts = witness(scene);
  expect(statusesIn(facts)).toEqual(['verified', 'verified', 'verified']);
  // Nothing locks the sending of messages, so runs that overlap may each send the same one.
  expect(judge(facts).filter((line) => !line.startsWith('repeated'))).toEqual([]);
});
