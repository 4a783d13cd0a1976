import { randomBytes } from 'node:crypto';
import type { Result } from '../../model/entry.ts';
import { OutageError } from '../../model/errors.ts';
import { shortId } from '../../model/layout.ts';
import { Live } from '../../model/live.ts';
import { dataOf } from '../../model/record.ts';
import type { Refusal } from '../../model/refusal.ts';
import { HOUR, later, MINUTE, SECOND } from '../../model/time.ts';
import type { Account } from '../audit/attend.ts';
import { resultEvents } from '../audit/findings.ts';
import { LedgerMoved, type Recorder } from '../audit/recorder.ts';
import { refusalEvents } from '../audit/refusals.ts';
import { Clearance } from '../gate/clearance.ts';
import { Payload } from '../gate/payload.ts';
import { adapterOf, type Run } from '../run.ts';
import type { Gathered } from './gather.ts';
import { type Halves, withHalves } from './halves.ts';
import { Lookout, takeSnapshot } from './lookout.ts';
import { fitForLedger, outcomesOf } from './outcomes.ts';
import { Waves, type Writing } from './waves.ts';
import { withdrawalOf, withdrawalUnderClaim } from './withdrawal.ts';

/** Left at the end of a claim for the last wave's answers and the result. */
const WINDING_DOWN = MINUTE;

type Cleared = Pick<Writing, 'clearance' | 'writer' | 'lookout'>;
type Claimed = Pick<Writing, 'lastStart'> & Pick<Result, 'claimedAt'>;

/** Takes a plan that the gate has passed so far to its result. Gives the refusal if the gate has one after all. */
export async function execute(
  run: Run,
  recorder: Recorder,
  account: Account,
  plan: Gathered,
): Promise<Refusal | undefined> {
  run.signal.throwIfAborted();
  return withHalves(plan.facts.spec, plan.facts.draft.window, run, async (halves) => {
    const cleared = await check(run, plan, halves);
    if ('code' in cleared) return cleared;
    const claimed = await claim(run, recorder, plan);
    const result = await write(run, account, plan, cleared, claimed);
    await record(run, recorder, result);
    return undefined;
  });
}

/** Gives the gate its last facts. All that can fail for a passing reason is here, so that it spends no approval. */
async function check(run: Run, plan: Gathered, { reader, writer }: Halves): Promise<Cleared | Refusal> {
  const { clock, signal } = run;
  const { spec, signed, draft } = plan.facts;
  const { operations, window } = draft;
  run.progress(`${spec.name}: checking plan ${shortId(signed.ref.id)} against the target`);

  const keys = operations.map(({ before, after }) => dataOf(spec.keyFields, after ?? before ?? {}));
  const readAll = async (): Promise<Live> =>
    new Live(spec, spec.document.records.mode === 'append' ? [] : await reader.list(keys), window);
  const [list, ledgerIsProtected, withdrawn] = await Promise.all([
    takeSnapshot(clock, readAll),
    isProtected(run),
    withdrawalOf(run, plan),
  ]);
  if (withdrawn) throw new LedgerMoved(spec.name);

  const facts = { ...plan.facts, live: list.live, ledgerIsProtected };
  const payload = new Payload(facts);
  const permission = await writer.checkPermission(payload.writes);
  const clearance = Clearance.grant({ ...facts, permission, now: clock.now() }, payload);
  if (!(clearance instanceof Clearance)) return clearance;
  const readback = { spec, planId: signed.ref.id, window, reader, clock, signal };
  return { clearance, writer, lookout: new Lookout(readback, operations, list) };
}

const probes = new WeakMap<Run, Promise<boolean>>();

/** One probe does for all the plans of a run. */
function isProtected(run: Run): Promise<boolean> {
  const { repository, tips } = run.remote;
  const probe = probes.get(run) ?? (run.settings.unprotected ? Promise.resolve(false) : repository.refusesRewind(tips));
  probes.set(run, probe);
  return probe;
}

/** Spends the approval and locks the spec. */
async function claim({ clock, signal, settings }: Run, recorder: Recorder, plan: Gathered): Promise<Claimed> {
  const { facts, authority } = plan;
  const { ref } = facts.signed;
  const { verifyWithin } = facts.spec;
  const operations = facts.draft.operations.length;
  signal.throwIfAborted();

  const forWriting = Math.min(2 * MINUTE + 2 * SECOND * operations, 2 * HOUR) + verifyWithin;
  const claimedAt = clock.now().toISOString();
  const lastStart = clock.monotonic() + forWriting;
  const deadline = later(claimedAt, forWriting + verifyWithin + WINDING_DOWN);
  await recorder.decide([
    ...refusalEvents(settings, recorder, null, { plan: ref, pull: authority.pull }),
    { kind: 'claim', plan: ref, nonce: randomBytes(16).toString('hex'), deadline, operations, authority },
  ]);
  return { claimedAt, lastStart };
}

/** Sends and verifies. The account has the result even if the ledger never does. */
async function write(run: Run, account: Account, plan: Gathered, cleared: Cleared, claimed: Claimed): Promise<Result> {
  const { clock, signal, environment } = run;
  const { spec, signed, draft } = plan.facts;
  const waves = new Waves({
    ...cleared,
    clock,
    signal,
    lastStart: claimed.lastStart,
    transactional: adapterOf(spec).capabilities(spec.document.target).transactional ?? false,
    withdrawal: () => withdrawalUnderClaim(run, plan),
    progress: (text) => run.progress(`${spec.name}: ${text}`),
  });
  const tampered = cleared.clearance.payload.check();
  if (!tampered) await waves.run(draft.operations);

  const outcomes = outcomesOf(signed.plan, waves.fates, environment);
  const stop = outcomes.some(({ status }) => status === 'skipped') ? (tampered ?? waves.stop) : undefined;
  const result: Result = {
    kind: 'result',
    plan: signed.ref,
    authority: plan.authority,
    claimedAt: claimed.claimedAt,
    stopped: stop && fitForLedger(stop.reason, environment),
    outcomes,
  };
  account.results.push(result);
  account.stoppedBy(stop, signed.ref);
  return result;
}

async function record({ settings }: Run, recorder: Recorder, result: Result): Promise<void> {
  try {
    await recorder.state(await resultEvents(settings, recorder.ledger, result));
  } catch (error) {
    if (!(error instanceof OutageError)) throw error;
    throw new OutageError(
      'forge',
      `the writes of plan ${shortId(result.plan.id)} were made, but their result is not recorded: ${error.message}`,
      'nothing: a later run closes the claim by reading the target',
    );
  }
}
