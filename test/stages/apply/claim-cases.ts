import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { planFolder } from '../../../runner/model/layout.ts';
import { refuse } from '../../../runner/model/refusal.ts';
import { HOUR, later, MINUTE, SECOND } from '../../../runner/model/time.ts';
import { execute } from '../../../runner/stages/apply/execute.ts';
import { askPermission } from '../../../runner/stages/apply/halves.ts';
import { LedgerMoved } from '../../../runner/stages/audit/recorder.ts';
import { APPENDING, append, confirmed, factsWith, item, NOW, remove, update } from '../../support/fast/facts.ts';
import { Job } from '../../support/fast/job.ts';

const PULL = { number: 7, url: 'https://example.com/pull/7' };
const AUTHORITY = { tier: 'confirm', approver: 'alice', pull: PULL, policy: 'main' };

/** A job with a plan that has passed the gate as far as it can without the target. */
async function admitted({ operations = [update('a'), update('b')], ...changes } = {}) {
  const facts = factsWith({ operations, ...changes });
  const job = new Job({ items: [item('a'), item('b')], settings: facts.settings });
  const recorder = await job.recorder();
  const apply = () => execute(job.run, recorder, job.account, { facts, authority: AUTHORITY });
  const afterWrite = (happen) => {
    job.table.answer = async (write) => {
      await happen();
      return job.table.store(write);
    };
  };
  const statuses = () => job.account.results[0].outcomes.map(({ status }) => status);
  const expectNothing = async () => expect([job.table.waves, await job.kinds()]).toEqual([[], []]);
  return Object.assign(job, { facts, own: recorder, apply, afterWrite, statuses, expectNothing });
}

const WITHDRAWALS = [
  ['the merge is reverted', ({ ref }) => `${planFolder(ref)}/plan.json`, /reverted/, LedgerMoved],
  ['the spec changes', () => 'specs/contacts.yaml', /spec changed/, LedgerMoved],
  ['the settings change', () => 'writepath.yaml', /settings changed/, 'settings changed'],
];

describe('before the claim', () => {
  test.each([
    ['stale', (job) => job.table.rows.delete('b')],
    ['no-permission', (job) => Object.assign(job.table, { permission: { granted: false, reason: 'no' } })],
    ['ledger-unprotected', (job) => Object.assign(job.repository, { isProtected: false })],
    ['expired', (job) => job.clock.sleep(72 * HOUR)],
  ])('the refusal %s spends no approval', async (code, arrange) => {
    const job = await admitted();
    arrange(job);
    expect((await job.apply()).code).toBe(code);
    await job.expectNothing();
  });

  test('nor does a claim that cannot be pushed, or a signal, after which the target is left alone', async () => {
    const job = await admitted();
    job.repository.push = async () => ({ status: 'rejected', reason: 'no access' });
    await expect(job.apply()).rejects.toThrow('no access');
    job.table.beforeRead = () => job.controller.abort(new Error('stopped'));
    await expect(job.apply()).rejects.toThrow('stopped');
    await expect(job.apply()).rejects.toThrow('stopped');
    await job.expectNothing();
    expect([job.repository.probes, job.table.reads]).toEqual([1, ['list', 'list']]);
  });

  test.each(WITHDRAWALS)('the run starts over if %s', async (_, pathOf, __, error) => {
    const job = await admitted();
    await job.repository.changeMain({ [pathOf(job.facts.signed)]: 'changed' });
    const thrown = await job.apply().catch((error) => error);
    expect(() => {
      throw thrown;
    }).toThrow(error);
    expect(thrown.party).toBe('forge');
    await job.expectNothing();
  });

  test("the target is asked for the plan's keys and about its writes", async () => {
    const job = await admitted({ operations: [remove('b'), update('a')], merge: confirmed() });
    await job.apply();
    expect(job.table.listed).toEqual([{ code: 'b' }, { code: 'a' }]);
    expect(job.table.asked).toMatchObject([{ op: 'delete' }, { op: 'update' }]);
    job.table.permission = { granted: false, reason: 'no' };
    expect(await askPermission(job.facts.spec, undefined, job.run, [])).toBe(job.table.permission);
  });

  test('appends need no list, and an unprotected ledger no probe', async () => {
    const job = await admitted({ spec: APPENDING, operations: [append()], settings: { unprotected: true } });
    await job.apply();
    expect([job.table.reads, job.repository.probes, job.statuses()]).toEqual([[['n']], 0, ['verified']]);
  });
});

describe('under the claim', () => {
  test('each write finds the claim on the remote, and the result follows', async () => {
    const job = await admitted();
    const seen = [];
    job.afterWrite(async () => seen.push(await job.kinds()));
    await job.repository.changeMain({ 'README.md': 'unrelated' });
    expect(await job.apply()).toBeUndefined();
    expect([seen, job.table.reads]).toEqual([
      [['claim'], ['claim']],
      ['list', ['a'], ['b']],
    ]);
    const [claim, result] = await job.entries();
    const deadline = later(NOW, 3 * MINUTE + 14 * SECOND);
    expect(claim).toMatchObject({ nonce: expect.stringMatching(/^[0-9a-f]{32}$/), deadline, operations: 2 });
    expect(result).toMatchObject({ kind: 'result', authority: AUTHORITY, claimedAt: NOW });
    expect([result.stopped, job.statuses()]).toEqual([undefined, ['verified', 'verified']]);
  });

  test("nothing is written after a rival's claim", async () => {
    const job = await admitted();
    const claim = { kind: 'claim', plan: job.facts.signed.ref, operations: 2, authority: AUTHORITY };
    job.table.beforeRead = () => job.rival('apply', [claim]);
    await expect(job.apply()).rejects.toThrow(LedgerMoved);
    expect(job.table.waves).toEqual([]);
  });

  test('rule 5: nothing is written if the payload changes while the claim is pushed', async () => {
    const job = await admitted();
    const { signed, draft } = job.facts;
    signed.plan = structuredClone(signed.plan);
    draft.operations = signed.plan.operations;
    job.repository.push = async (branches) => {
      draft.operations[1].after.seats = 1000;
      return job.repository.accept(branches);
    };
    await job.apply();
    expect([job.table.waves, job.statuses()]).toEqual([[], ['skipped', 'skipped']]);
    expect(job.account.refusals).toMatchObject([{ code: 'payload-changed' }]);
    expect((await job.entries())[1].stopped).toMatch(/changed in memory/);
  });

  test("the plan's standing refusal is cleared, and a transaction is one wave", async () => {
    const job = await admitted();
    await job.own.decide([{ kind: 'refusal', plan: job.facts.signed.ref, refusal: refuse('no-permission', 'no') }]);
    job.table.transactional = true;
    const told = [];
    job.run.progress = (text) => told.push(text);
    await job.apply();
    expect((await job.entries())[1]).toMatchObject({ kind: 'refusal', refusal: null, notice: { pull: 7 } });
    expect(job.table.waves).toEqual([['a', 'b']]);
    expect(told.at(-1)).toMatch(/^contacts: 2 of 2 /);
  });

  test.each([
    [2 * MINUTE + 9 * SECOND, ['verified', 'verified']],
    [2 * MINUTE + 9 * SECOND + 1, ['verified', 'skipped']],
  ])('after %i ms, what is left must do for a readback and the result', async (pause, statuses) => {
    const job = await admitted();
    job.afterWrite(() => job.clock.sleep(pause));
    await job.apply();
    expect([job.statuses(), job.account.wasInterrupted]).toEqual([statuses, statuses.includes('skipped')]);
  });

  test.each(WITHDRAWALS)('the plan stops if %s', async (_, pathOf, reason) => {
    const job = await admitted();
    job.afterWrite(() => job.repository.changeMain({ [pathOf(job.facts.signed)]: 'changed' }));
    await job.apply();
    expect(job.statuses()).toEqual(['verified', 'skipped']);
    expect(job.account.results[0].stopped).toMatch(reason);
  });

  test('a queued plan has no merge to revert, and an outage of the forge takes no approval back', async () => {
    const job = await admitted({ queued: true });
    await job.repository.changeMain({ [`${planFolder(job.facts.signed.ref)}/plan.json`]: 'changed' });
    job.afterWrite(() => {
      job.repository.fetch = () => Promise.reject(new OutageError('forge', 'it is down'));
    });
    await job.apply();
    expect(job.statuses()).toEqual(['verified', 'verified']);
  });

  test('after a signal, the write half has 2.5 seconds and the read half 4, and a whole plan is not stopped', async () => {
    const job = await admitted({ operations: [update()] });
    const wakes = new Map();
    job.clock.sleep = (length) => new Promise((wake) => wakes.set(length, wake));
    job.table.write = async (wave) => {
      job.controller.abort();
      wave.answered(wave.writes[0], job.table.store(wave.writes[0]));
      wave.mayStart();
    };
    await job.apply();
    expect([job.account.results[0].stopped, job.account.wasInterrupted]).toEqual([undefined, false]);
    const aborted = () => job.table.connections.map(({ signal }) => signal.aborted);
    expect(aborted()).toEqual([false, false]);
    await setImmediate(wakes.get(2500)());
    expect(aborted()).toEqual([false, true]);
    await setImmediate(wakes.get(4000)());
    expect(aborted()).toEqual([true, true]);
  });

  test.each([
    [new OutageError('forge', 'it is down'), { party: 'forge', message: expect.stringMatching(/were made.*is down/) }],
    [new TypeError('a bug'), { message: 'a bug' }],
  ])('a result that cannot be pushed is still reported', async (error, thrown) => {
    const job = await admitted();
    job.afterWrite(() => {
      job.repository.push = () => Promise.reject(error);
    });
    await expect(job.apply()).rejects.toMatchObject(thrown);
    expect(job.statuses()).toEqual(['verified', 'verified']);
  });

  test('a forge that stays silent does not hold up the result of a run that was told to stop', async () => {
    const job = await admitted();
    job.afterWrite(() => {
      job.repository.fetch = () => new Promise(() => job.controller.abort());
    });
    await job.apply();
    expect([job.statuses(), job.account.wasInterrupted]).toEqual([['verified', 'skipped'], true]);
  });

  test.each([true, false])("the target's words are withheld where a field is sensitive: %s", async (sensitive) => {
    const job = await admitted({ spec: { fields: { name: { value: 'row.name', sensitive } } } });
    job.table.answer = () => ({ status: 'failed', reason: 'Ada is taken' });
    await job.apply();
    expect(job.account.results[0].outcomes[0].reason.includes('Ada')).toBe(!sensitive);
  });
});
