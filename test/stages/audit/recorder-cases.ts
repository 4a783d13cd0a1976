import { describe, expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { PROBE_BRANCH, planBranch, planFolder } from '../../../runner/model/layout.ts';
import { LedgerMoved } from '../../../runner/stages/audit/recorder.ts';
import { NOW } from '../../support/fast/facts.ts';
import { Job, KEYRING, LEDGER } from '../../support/fast/job.ts';

const plan = { spec: 'contacts', month: '2026-03', id: 'a'.repeat(32) };
const authority = { tier: 'confirm', policy: 'main' };
const claim = (nonce = 'ours') => ({ kind: 'claim', plan, nonce, deadline: NOW, operations: 1, authority });
const outcome = { op: 'create', key: 'n', before: null, after: { code: 'n' }, changed: ['code'], status: 'verified' };
const RESULT = { kind: 'result', plan, authority, claimedAt: NOW, outcomes: [outcome] };
const RAN = { kind: 'ran' };
const UNCLEAR = { status: 'unclear', reason: 'the connection was lost' };

async function start(...options) {
  const job = new Job();
  const { repository } = job;
  const last = () => repository.commits.get(repository.branches.get(LEDGER));
  return { job, repository, last, recorder: await job.recorder(...options) };
}

describe('a claim', () => {
  test("loses to a rival's, and leaves no trace in its own run", async () => {
    const { job, recorder } = await start();
    await recorder.decide([RAN]);
    await job.rival('apply', [claim('theirs')]);
    const error = await recorder.decide([claim()]).catch((error) => error);
    expect([error instanceof LedgerMoved, error.party]).toEqual([true, 'forge']);
    expect(recorder.ledger.summary.claim).toBeUndefined();
    expect((await job.entries()).map(({ nonce }) => nonce)).toEqual([undefined, 'theirs']);
  });

  test('loses when the ledger has gone', async () => {
    const { repository, recorder } = await start();
    await recorder.decide([RAN]);
    repository.branches.clear();
    repository.push = async () => UNCLEAR;
    await expect(recorder.decide([claim()])).rejects.toThrow(LedgerMoved);
  });

  test('holds when its push went through unanswered, though others have pushed since', async () => {
    const { job, repository, recorder } = await start();
    repository.push = async (branches) => {
      repository.accept(branches);
      await job.rival('plan', [RAN]);
      return UNCLEAR;
    };
    await recorder.decide([claim()]);
    expect([recorder.ledger.summary.claim.nonce, await job.kinds()]).toEqual(['ours', ['claim', 'ran']]);
  });

  test.each([
    [new OutageError('forge', 'it is down'), [100, 200]],
    [new TypeError('a bug'), []],
  ])('is pushed again although the fetch after it meets an outage', async (error, sleeps) => {
    const { job, repository, recorder } = await start();
    Object.assign(repository, { push: async () => UNCLEAR, fetch: () => Promise.reject(error) });
    await expect(recorder.decide([claim()])).rejects.toBe(error);
    expect(job.clock.sleeps).toEqual(sleeps);
  });

  test('removes the branches of plans that were written, which no other entry does', async () => {
    const { job, repository, recorder } = await start();
    const [verified, open, ended, gone] = [...'bcde'].map((digit) => ({ ...plan, id: digit.repeat(32) }));
    const failed = { ...RESULT, plan: open, outcomes: [{ ...outcome, status: 'failed' }] };
    const end = { kind: 'end', plan: ended, as: 'refused', reason: 'no' };
    const branches = Object.fromEntries([verified, open, ended].map((ref) => [planBranch(ref), 'main']));
    await recorder.decide([{ ...RESULT, plan: verified }, failed, end, { ...RESULT, plan: gone }], { branches });
    await recorder.decide([RAN]);
    expect(repository.lastPush).toEqual({ [LEDGER]: expect.any(String) });
    await recorder.decide([RAN, claim()]);
    const removed = { [planBranch(verified)]: null, [planBranch(open)]: null };
    expect(repository.lastPush).toEqual({ [LEDGER]: expect.any(String), ...removed });
    expect(job.run.remote.tips).toEqual(repository.tips());
  });

  test('is pushed three times while the ledger stays as it was, and then is an outage', async () => {
    const { job, repository, recorder } = await start();
    repository.push = async () => UNCLEAR;
    const outage = { party: 'forge', message: expect.stringContaining(UNCLEAR.reason) };
    await expect(recorder.decide([claim()])).rejects.toMatchObject(outage);
    expect([job.clock.sleeps, recorder.ledger.summary.claim]).toEqual([[100, 200], undefined]);
  });
});

describe('a result', () => {
  test('is recorded after whatever came first, without what was decided before that', async () => {
    const { job, recorder } = await start();
    await job.rival('apply', [RAN]);
    recorder.riders = [{ kind: 'digest' }];
    await recorder.state([RESULT]);
    expect(await job.entries()).toMatchObject([{ kind: 'ran' }, { kind: 'result', sequence: 2 }]);
  });

  test('is given up after twenty lost races, and after any other failure at once', async () => {
    const { recorder } = await start();
    for (const [error, attempts] of [
      [new LedgerMoved('contacts'), 20],
      [new Error('other'), 1],
    ]) {
      let count = 0;
      recorder.decide = async () => {
        count++;
        throw error;
      };
      await expect(recorder.state([RESULT])).rejects.toBe(error);
      expect(count).toBe(attempts);
    }
  });
});

describe('a push to the ledger', () => {
  test('is not made for riders alone, and takes them along once', async () => {
    const { job, repository, recorder } = await start();
    recorder.riders = [{ kind: 'digest' }];
    await recorder.decide([]);
    expect(repository.pushes).toBe(0);
    await recorder.decide([RAN]);
    await recorder.decide([claim()]);
    const entries = ['digest', 'ran', 'claim'].map((kind, index) => ({ kind, sequence: index + 1, role: 'apply' }));
    expect(await job.entries()).toMatchObject(entries);
  });

  test('starts it on the commit that was promised, which no other ledger has', async () => {
    const { repository, recorder, last } = await start();
    const base = await recorder.base();
    await recorder.decide([RAN]);
    expect([last().parents, await recorder.base()]).toEqual([[base], repository.branches.get(LEDGER)]);
    expect(await (await start()).recorder.base()).not.toBe(base);
  });

  test('starts the probe branch with a new ledger, on its first attempt and if there is none', async () => {
    const hasProbe = async (arrange) => {
      const scene = await start();
      await arrange(scene);
      await scene.recorder.decide([RAN]);
      return scene.repository.branches.get(PROBE_BRANCH) === scene.repository.branches.get(LEDGER);
    };
    expect(await hasProbe(() => {})).toBe(true);
    const known = ({ job }) => job.run.remote.tips.branches.set(PROBE_BRANCH, 'main');
    const raced = ({ repository }) => repository.branches.set(PROBE_BRANCH, 'main');
    const later = async ({ job, recorder }) => {
      await recorder.decide([RAN]);
      job.run.remote.tips.branches.delete(PROBE_BRANCH);
    };
    const refused = ({ repository }) => {
      repository.push = async (branches) => (PROBE_BRANCH in branches ? UNCLEAR : repository.accept(branches));
    };
    for (const arrange of [known, raced, later, refused]) expect(await hasProbe(arrange)).toBe(false);
  });

  test('takes its cargo along, and keeps the tips current', async () => {
    const { job, repository, recorder, last } = await start('plan');
    await recorder.decide([RAN], { branches: { first: 'main' } });
    await recorder.decide([RAN], { branches: { second: 'main' }, files: { 'plan.json': '{}' } });
    expect([repository.branches.get('first'), repository.branches.get('second')]).toEqual(['main', 'main']);
    expect(job.run.remote.tips).toEqual(repository.tips());
    expect(Object.keys(last().files)).toEqual(['plan.json', 'plans/contacts/2026-03/runs/plan-000002-ran.json']);
  });

  test("has checkpoints only from an apply job that could read the planner's entries", async () => {
    const pagesOf = ({ files }) => Object.keys(files).filter((path) => !/-\d{6}-/.test(path));
    const { recorder, last } = await start();
    await recorder.ledger.memory();
    await recorder.decide([claim()]);
    expect(pagesOf(last())).toEqual(['summary.json']);
    await recorder.decide([RESULT, RAN]);
    expect(pagesOf(last())).toEqual([`${planFolder(plan)}/result.md`, 'summary.json', 'memory.json']);
    expect((await recorder.ledger.memory()).written.has('n')).toBe(true);

    const blind = await start('apply', { keyring: { ...KEYRING, plan: [] } });
    await blind.recorder.decide([RAN]);
    expect(pagesOf(blind.last())).toEqual([]);
  });

  test('names its first three entries', async () => {
    const { recorder, last } = await start();
    const events = [claim(), RAN, { kind: 'refusal', plan: undefined, refusal: null }];
    await recorder.decide(events);
    expect(last().message).toBe('Record claim aaaaaaaaaaaa, ran, refusal');
    await recorder.decide([...events, RAN]);
    expect(last().message).toBe('Record claim aaaaaaaaaaaa, ran, refusal and more');
  });
});
