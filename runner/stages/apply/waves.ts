import type { Answer, Writer } from '../../model/adapter.ts';
import { messageOf } from '../../model/errors.ts';
import type { Operation } from '../../model/plan.ts';
import type { Clock } from '../../model/time.ts';
import type { Clearance } from '../gate/clearance.ts';
import { type Lookout, lifeOf, type Snapshot } from './lookout.ts';
import { type Fate, fateOf } from './outcomes.ts';

const GROWTH = 10;
const FAILURES_IN_A_ROW = 5;

export interface Stop {
  cause: 'mismatch' | 'failures' | 'stale' | 'interrupted' | 'withdrawn';
  reason: string;
}

export interface Writing {
  clearance: Clearance;
  writer: Writer;
  lookout: Lookout;
  clock: Clock;
  signal: AbortSignal;
  transactional: boolean;
  /** The monotonic time after which no write may start. */
  lastStart: number;
  /** Asked between waves: why the approval no longer stands, if so. */
  withdrawal(): Promise<string | undefined>;
  progress(text: string): void;
}

/** Sends a plan's operations in growing waves, the first alone, and verifies each wave before the next. */
export class Waves {
  readonly fates = new Map<string, Fate>();
  stop: Stop | undefined;
  #failures = 0;
  /** The size of the next wave. */
  #size = 1;

  constructor(readonly writing: Writing) {}

  /** Never throws: whatever happens, each operation that may have left has a fate. */
  async run(operations: readonly Operation[]): Promise<void> {
    const { clearance, lookout, progress } = this.writing;
    try {
      // Records that are known to be stale would each use up a first wave.
      const skippable = operations.filter((operation) => clearance.maySkip(operation));
      this.#skipStale(skippable, lookout.last);
      for (let rest = this.#undone(operations); rest.length > 0 && !this.#mustStop(); ) {
        rest = await this.#wave(rest);
        progress(`${this.fates.size} of ${operations.length} operations done`);
      }
    } catch (error) {
      this.stop ??= { cause: 'interrupted', reason: messageOf(error) };
    }
  }

  /** Checks, sends and verifies the first of these operations, and gives those that are left. */
  async #wave(operations: readonly Operation[]): Promise<Operation[]> {
    const { lookout, clock, transactional } = this.writing;
    const wave = transactional ? operations : operations.slice(0, this.#size);
    // A transaction compares under its own lock, which is fresher than any read.
    const snapshot = transactional ? { ...lookout.last, goodUntil: Infinity } : await lookout.before(wave);
    this.#skipStale(wave, snapshot);

    const startedAt = clock.monotonic();
    const answers = await this.#send(this.#undone(wave), snapshot);
    const sent = this.#takeAnswers(wave, answers);
    const rest = this.#undone(operations);
    const done = operations.length - rest.length;
    const grown = grownSize(done, clock.monotonic() - startedAt, snapshot);

    const next = rest.length === 0 || this.#mustStop() ? [] : rest.slice(0, grown);
    const [withdrawn] = await Promise.all([
      next.length > 0 ? this.writing.withdrawal() : undefined,
      this.#verify(sent, answers, next),
    ]);
    if (withdrawn) this.stop ??= { cause: 'withdrawn', reason: withdrawn };
    // Waves grow only on proof.
    const isProven = sent.some(({ key }) => this.fates.get(key)?.status === 'verified');
    this.#size = isProven ? grown : Math.max(done, 1);
    return rest;
  }

  #undone(operations: readonly Operation[]): Operation[] {
    return operations.filter(({ key }) => !this.fates.has(key));
  }

  #mustStop(): boolean {
    const { signal, clock, lastStart } = this.writing;
    if (signal.aborted) this.stop ??= { cause: 'interrupted', reason: 'the run was told to stop' };
    if (clock.monotonic() > lastStart) this.stop ??= { cause: 'interrupted', reason: "the claim's time ran out" };
    if (this.#failures >= FAILURES_IN_A_ROW)
      this.stop ??= { cause: 'failures', reason: `${FAILURES_IN_A_ROW} writes in a row failed` };
    return this.stop !== undefined;
  }

  /** Rule 11 again. */
  #skipStale(operations: readonly Operation[], { live }: Snapshot): void {
    for (const operation of operations) {
      const staleness = this.writing.clearance.staleness(operation, live);
      if (staleness) this.#skip(operation, staleness.reason);
    }
  }

  #skip(operation: Operation, reason: string): void {
    this.fates.set(operation.key, { status: 'skipped', stale: true, reason });
    if (!this.writing.clearance.maySkip(operation))
      this.stop ??= { cause: 'stale', reason: `${operation.key}: ${reason}` };
  }

  async #send(operations: readonly Operation[], { live, goodUntil }: Snapshot): Promise<Map<string, Answer>> {
    const { clearance, writer, clock } = this.writing;
    const answers = new Map<string, Answer>();
    if (operations.length === 0 || this.#mustStop()) return answers;
    const wave = clearance.wave(operations, live, {
      mayStart: () => !this.#mustStop() && clock.monotonic() <= goodUntil,
      answered: (key, answer) => {
        answers.set(key, answer);
        if (answer.status === 'accepted') this.#failures = 0;
        else if (answer.status !== 'stale') this.#failures++;
      },
    });
    try {
      await writer.write(wave);
    } catch (error) {
      for (const write of wave.writes) wave.answered(write, { status: 'unknown', reason: messageOf(error) });
      this.stop ??= { cause: 'interrupted', reason: messageOf(error) };
    }
    return answers;
  }

  /** Gives each answered operation a fate, and returns those that may have landed, with the ids of new records. */
  #takeAnswers(wave: readonly Operation[], answers: ReadonlyMap<string, Answer>): Operation[] {
    const sent: Operation[] = [];
    for (const operation of wave) {
      const answer = answers.get(operation.key);
      if (answer?.status === 'stale') this.#skip(operation, answer.reason);
      else if (answer?.status === 'failed') this.fates.set(operation.key, answer);
      else if (answer) {
        this.fates.set(operation.key, fateOf(answer, { matches: false, reason: 'it was not read back' }));
        sent.push({ ...operation, id: operation.id ?? answer.id });
      }
    }
    return sent;
  }

  async #verify(sent: Operation[], answers: ReadonlyMap<string, Answer>, next: Operation[]): Promise<void> {
    for (const [key, sighting] of await this.writing.lookout.after(sent, next)) {
      const fate = fateOf(answers.get(key), sighting);
      this.fates.set(key, fate);
      if (fate.status === 'mismatch')
        this.stop ??= { cause: 'mismatch', reason: `${key} did not read back as written` };
    }
  }
}

/** No larger than what can start within the life of one read, at the last wave's pace, or reading it would be wasted. */
function grownSize(done: number, took: number, snapshot: Snapshot): number {
  const fitting = 1 + Math.floor((done * lifeOf(snapshot)) / Math.max(took, 1));
  return Math.min(Math.max(done, 1) * GROWTH, fitting);
}
