import type { Announced, End, PullLink, Result } from '../../model/entry.ts';
import { type Failure, InputError, isFailure, messageOf, OutageError } from '../../model/errors.ts';
import type { PlanRef } from '../../model/layout.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { standingRefusal } from '../../model/summary.ts';
import { DAY, later } from '../../model/time.ts';
import type { Run } from '../run.ts';
import { deliver } from './announce.ts';
import { Ledger } from './ledger.ts';
import { LedgerMoved, Recorder, type Signer } from './recorder.ts';
import { type Refused, refusalEvents } from './refusals.ts';

const RESTARTS = 10;
const LONGEST_REASON = 1000;

/** What one run did about one spec. It is filled in as things happen, so that a failure loses none of it. */
export class Account {
  readonly results: Result[] = [];
  readonly ended: End[] = [];
  readonly refusals: Refused[] = [];
  readonly warnings: string[] = [];
  failure: { error: Failure; isNew: boolean } | undefined;
  wasInterrupted = false;
  ledger: Ledger | undefined;

  /** For a request, bad input is the caller's to hear about, and no trouble of the spec's. */
  constructor(
    readonly spec: string,
    readonly isRequest = false,
  ) {}

  refused(refusal: Refusal, isNew: boolean, plan?: PlanRef): void {
    const isListed = this.refusals.some((listed) => listed.plan === plan?.id && listed.code === refusal.code);
    if (!isListed) this.refusals.push({ ...refusal, plan: plan?.id, isNew });
  }

  /** Notes why a claimed plan was not written whole, where its outcomes alone do not show that something is wrong. */
  stoppedBy(stop: Refusal | { cause: string; reason: string } | undefined, plan: PlanRef): void {
    if (!stop) return;
    if ('code' in stop) this.refused(stop, true, plan);
    else if (stop.cause === 'stale') this.refused(refuse('stale', stop.reason), true, plan);
    else if (stop.cause === 'interrupted') this.wasInterrupted = true;
  }
}

/** Reads many ledgers side by side, which is far quicker than in turn. `attend` reports one that cannot be read. */
export async function openAccounts({ remote, settings }: Run, specs: readonly string[]): Promise<Account[]> {
  const accounts = specs.map((spec) => new Account(spec));
  await Promise.allSettled(
    accounts.map(async (account) => {
      account.ledger = await Ledger.open(remote, account.spec, settings.keys);
    }),
  );
  return accounts;
}

/** Records a standing refusal unless the ledger has it already, or clears it. */
export async function stand(
  run: Run,
  recorder: Recorder,
  account: Account,
  refusal: Refusal | null,
  about: { plan?: PlanRef; pull?: PullLink } = {},
): Promise<void> {
  const events = refusalEvents(run.settings, recorder, refusal && cleaned(run, refusal), about);
  await recorder.decide(events);
  if (refusal) account.refused(refusal, events.length > 0, about.plan);
}

export function cleaned({ environment }: Run, refusal: Refusal): Refusal {
  return { ...refusal, reason: environment.redact(refusal.reason).slice(0, LONGEST_REASON).toWellFormed() };
}

/**
 * Does one job's work on one spec. It starts over when another run moves the ledger, and leaves a trace whatever
 * happens: that it could not run, that it can again, or at least once a day that it ran.
 */
export async function attend(
  run: Run,
  signer: Signer,
  account: Account,
  work: (recorder: Recorder) => Promise<void>,
): Promise<void> {
  let recorder: Recorder | undefined;
  try {
    const opening = account.ledger?.current() ?? Ledger.open(run.remote, account.spec, run.settings.keys);
    recorder = new Recorder(await opening, signer, run.clock);
    await untilSettled(recorder, work);
  } catch (error) {
    account.failure = { error: failureFrom(error, run.signal), isNew: true };
  }
  if (!recorder || run.signal.aborted) return;
  try {
    await leaveTrace(run, recorder, account);
    account.warnings.push(...(await deliver(run, recorder)));
  } catch (error) {
    account.warnings.push(`the ledger could not be brought up to date: ${messageOf(error)}`);
  }
  account.ledger = recorder.ledger;
}

/** Even a bug is one spec's trouble, which must not stop the next. */
function failureFrom(error: unknown, signal: AbortSignal): Failure {
  if (signal.aborted) return new OutageError('target', 'the run was told to stop', 'run it again');
  if (isFailure(error)) return error;
  return new OutageError('target', `unexpected: ${messageOf(error)}`, 'report this as a bug in writepath');
}

async function untilSettled(recorder: Recorder, work: (recorder: Recorder) => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work(recorder);
    } catch (error) {
      if (!(error instanceof LedgerMoved) || attempt === RESTARTS) throw error;
      await recorder.reopen();
    }
  }
}

async function leaveTrace(run: Run, recorder: Recorder, { failure, isRequest }: Account): Promise<void> {
  const { summary, tip } = recorder.ledger;
  const { role } = recorder.signer;
  if (isRequest && failure?.error instanceof InputError) return;
  let events: Announced[] = [];
  if (failure) {
    const { error } = failure;
    const next = error instanceof InputError ? error.mistakes[0]?.fix : error.fix;
    events = refusalEvents(
      run.settings,
      recorder,
      cleaned(run, refuse('cannot-run', error.message, next ? { next } : {})),
    );
    failure.isNew = events.length > 0;
  } else if (standingRefusal(summary, role)?.code === 'cannot-run') {
    events = refusalEvents(run.settings, recorder, null);
  }
  const isDue = (summary.lastRan[role] ?? '') < later(run.clock.now(), -DAY);
  // Starting a ledger is left to the planner.
  const hasBegun = role === 'plan' || tip !== undefined;
  await recorder.state(events.length === 0 && isDue && hasBegun ? [{ kind: 'ran' }] : events);
}
