import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Permission, Reader, Write, Writer } from '../../model/adapter.ts';
import type { Authority, Result } from '../../model/entry.ts';
import { OutageError } from '../../model/errors.ts';
import { planFolder, shortId } from '../../model/layout.ts';
import { Live } from '../../model/live.ts';
import { dataOf } from '../../model/record.ts';
import type { Refusal } from '../../model/refusal.ts';
import { hasSensitive } from '../../model/sensitive.ts';
import { SETTINGS_FILE } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { HOUR, later, MINUTE, SECOND, type Window } from '../../model/time.ts';
import { writeFor } from '../../model/write.ts';
import type { Account } from '../audit/attend.ts';
import { LedgerMoved, type Recorder } from '../audit/recorder.ts';
import { refusalEvents } from '../audit/refusals.ts';
import { discreetWriter } from '../discreet.ts';
import { Clearance } from '../gate/clearance.ts';
import type { Facts } from '../gate/facts.ts';
import { adapterOf, connectionTo, openReader, type Run, type Surroundings, using } from '../run.ts';
import { fitForLedger, outcomesOf, resultEvents } from './outcomes.ts';
import { takeSnapshot } from './snapshot.ts';
import { Waves } from './waves.ts';

/** What is known before the first request to the target. */
export type Admitted = Omit<Facts, 'live' | 'permission' | 'ledgerIsProtected'>;

/** Left at the end of a claim for the last wave's answers and the result. */
const WINDING_DOWN = MINUTE;
/** After a signal: time for answers in flight, then for one readback. The result must be out within 7 seconds. */
const ANSWER_GRACE = 2.5 * SECOND;
const READ_GRACE = 4 * SECOND;

function claimLength(spec: Spec, operations: number): number {
  return Math.min(2 * MINUTE + 2 * SECOND * operations, 2 * HOUR) + 2 * spec.verifyWithin + WINDING_DOWN;
}

const probes = new WeakMap<Run, Promise<boolean>>();

function isProtected(run: Run): Promise<boolean> {
  const { repository, tips } = run.remote;
  const probe = probes.get(run) ?? (run.settings.unprotected ? Promise.resolve(false) : repository.refusesRewind(tips));
  probes.set(run, probe);
  return probe;
}

const stops = new WeakMap<AbortSignal, Promise<undefined>>();

/** Resolves when the run is told to stop. A sweep of any number of plans adds one listener. */
function stopOf(signal: AbortSignal): Promise<undefined> {
  const stop = stops.get(signal) ?? once(signal, 'abort').then(() => undefined);
  stops.set(signal, stop);
  return stop;
}

function lingering(surroundings: Surroundings, grace: number): Surroundings {
  const { signal, clock } = surroundings;
  const controller = new AbortController();
  void stopOf(signal)
    .then(() => clock.sleep(grace))
    .then(() => controller.abort());
  return { ...surroundings, signal: controller.signal };
}

async function openWriter(spec: Spec, window: Window | undefined, surroundings: Surroundings): Promise<Writer> {
  const writer = await adapterOf(spec).writer(connectionTo(spec, window, surroundings));
  return hasSensitive(spec.fields) ? discreetWriter(writer) : writer;
}

/** Asks the target whether the write identity may make these writes. Nothing can be written through this. */
export function askPermission(
  spec: Spec,
  window: Window | undefined,
  surroundings: Surroundings,
  writes: readonly Write[],
): Promise<Permission> {
  return using(openWriter(spec, window, surroundings), (writer) => writer.checkPermission(writes));
}

/** Checks the live state, claims the plan, writes, verifies and records. Gives the refusal if the gate has one. */
export function execute(
  run: Run,
  recorder: Recorder,
  account: Account,
  facts: Admitted,
  authority: Authority,
): Promise<Refusal | undefined> {
  const { spec, draft } = facts;
  return using(openReader(spec, draft.window, lingering(run, READ_GRACE)), (reader) =>
    using(openWriter(spec, draft.window, lingering(run, ANSWER_GRACE)), (writer) =>
      withTarget(run, recorder, account, facts, authority, { reader, writer }),
    ),
  );
}

async function withTarget(
  run: Run,
  recorder: Recorder,
  account: Account,
  facts: Admitted,
  authority: Authority,
  { reader, writer }: { reader: Reader; writer: Writer },
): Promise<Refusal | undefined> {
  const { clock, signal, settings, environment } = run;
  const { spec, signed, draft } = facts;
  const { ref } = signed;
  const { operations, window } = draft;
  const withdrawal = (): Promise<string | undefined> => withdrawalOf(run, facts, authority);

  run.progress(`${spec.name}: checking plan ${shortId(ref.id)} against the target`);
  const keys = operations.map(({ before, after }) => dataOf(spec.keyFields, after ?? before ?? {}));
  const list = async (): Promise<Live> =>
    new Live(spec, spec.document.records.mode === 'append' ? [] : await reader.list(keys), window);
  const [snapshot, ledgerIsProtected, withdrawn] = await Promise.all([
    takeSnapshot(clock, list, true),
    isProtected(run),
    withdrawal(),
  ]);
  if (withdrawn) throw new LedgerMoved(spec.name);
  const { live } = snapshot;
  const permission = await writer.checkPermission(
    operations.map((operation) => writeFor(spec, ref.id, operation, live)),
  );
  const clearance = Clearance.grant({ ...facts, now: clock.now(), live, permission, ledgerIsProtected });
  if (!(clearance instanceof Clearance)) return clearance;

  signal.throwIfAborted();
  const length = claimLength(spec, operations.length);
  const claimedAt = clock.now();
  const lastStart = clock.monotonic() + length - spec.verifyWithin - WINDING_DOWN;
  const nonce = randomBytes(16).toString('hex');
  await recorder.decide([
    ...refusalEvents(settings, recorder, null, { plan: ref, pull: authority.pull }),
    { kind: 'claim', plan: ref, nonce, deadline: later(claimedAt, length), operations: operations.length, authority },
  ]);

  const { transactional = false } = adapterOf(spec).capabilities(spec.document.target);
  const progress = (text: string): void => run.progress(`${spec.name}: ${text}`);
  // An outage of the forge does not take an approval back, and its silence must not hold up a stopped run's result.
  const unlessDown = (): Promise<string | undefined> =>
    Promise.race([
      withdrawal().catch((error) => (error instanceof SettingsChanged ? error.message : undefined)),
      stopOf(signal),
    ]);
  const waves = new Waves(
    {
      spec,
      planId: ref.id,
      window,
      reader,
      writer,
      clock,
      signal,
      clearance,
      transactional,
      lastStart,
      withdrawal: unlessDown,
      progress,
    },
    snapshot,
  );
  const tampered = clearance.checkPayload();
  if (!tampered) await waves.run(operations);

  const stopped = tampered?.reason ?? (waves.stop && fitForLedger(waves.stop.reason, environment));
  const outcomes = outcomesOf(signed.plan, waves.fates, environment);
  const isWhole = outcomes.every(({ status }) => status !== 'skipped');
  const result: Result = {
    kind: 'result',
    plan: ref,
    authority,
    claimedAt: claimedAt.toISOString(),
    stopped: isWhole ? undefined : stopped,
    outcomes,
  };
  account.results.push(result);
  account.stoppedBy(tampered ?? (isWhole ? undefined : waves.stop), ref);
  await recorder
    .state(resultEvents(settings, recorder.ledger.summary, await recorder.ledger.memory(), result))
    .catch((error: unknown) => {
      if (!(error instanceof OutageError)) throw error;
      throw new OutageError(
        'forge',
        `the writes of plan ${shortId(ref.id)} were made, but their result is not recorded: ${error.message}`,
        'nothing: a later run closes the claim by reading the target',
      );
    });
  return undefined;
}

class SettingsChanged extends OutageError {
  constructor() {
    super('forge', 'the settings changed during this run', 'run it again');
  }
}

/** Fetches, and says why the default branch no longer stands behind this plan, if it does not. */
async function withdrawalOf(
  { remote, settingsAt }: Run,
  { spec, signed, arrival }: Admitted,
  { policy }: Authority,
): Promise<string | undefined> {
  const { repository } = remote;
  remote.tips = await repository.fetch();
  const { main } = remote.tips;
  const hasChanged = async (path: string, since: string): Promise<boolean> =>
    main !== since && (await repository.objectId(main, path)) !== (await repository.objectId(since, path));
  if (await hasChanged(SETTINGS_FILE, settingsAt)) throw new SettingsChanged();
  if (arrival && (await hasChanged(planFolder(signed.ref), policy))) return 'its merge was reverted';
  return (await hasChanged(spec.file, policy)) ? 'its spec changed' : undefined;
}
