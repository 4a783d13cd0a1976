import type { Answer, Writer } from '../../model/adapter.ts';
import type { Outcome } from '../../model/entry.ts';
import { messageOf } from '../../model/errors.ts';
import { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';
import { addressOf } from '../../model/write.ts';
import type { Clearance } from '../gate/clearance.ts';
import { type Readback, readBack, type Sighting } from '../verify.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

const GROWTH = 10;
const FAILURES_IN_A_ROW = 5;

export type Fate = Pick<Outcome, 'status' | 'id' | 'read' | 'reason' | 'stale'>;

export interface Stop {
  cause: 'mismatch' | 'failures' | 'stale' | 'interrupted' | 'withdrawn';
  reason: string;
}

export interface Writing extends Readback {
  clearance: Clearance;
  writer: Writer;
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

  constructor(
    readonly writing: Writing,
    private snapshot: Snapshot,
  ) {}

  /** Never throws: whatever happens, each operation that may have left has a fate. */
  async run(operations: readonly Operation[]): Promise<void> {
    let rest = operations;
    let size = this.writing.transactional ? operations.length : 1;
    try {
      while (rest.length > 0 && !this.#mustStop()) {
        const wave = rest.slice(0, size);
        const answers = await this.#send(await this.#stillValid(wave));
        const isLast = rest.every(({ key }) => answers.has(key) || this.fates.has(key));
        const [withdrawal] = await Promise.all([
          isLast ? undefined : this.writing.withdrawal(),
          this.#verify(wave, answers),
        ]);
        if (withdrawal) this.stop ??= { cause: 'withdrawn', reason: withdrawal };
        rest = rest.filter(({ key }) => !this.fates.has(key));
        size = this.#nextSize(wave);
        this.writing.progress(`${this.fates.size} of ${operations.length} operations done`);
      }
    } catch (error) {
      this.stop ??= { cause: 'interrupted', reason: messageOf(error) };
    }
  }

  #mustStop(): boolean {
    const { signal, clock, lastStart } = this.writing;
    if (signal.aborted) this.stop ??= { cause: 'interrupted', reason: 'the run was told to stop' };
    if (clock.monotonic() > lastStart) this.stop ??= { cause: 'interrupted', reason: "the claim's time ran out" };
    if (this.#failures >= FAILURES_IN_A_ROW)
      this.stop ??= { cause: 'failures', reason: `${FAILURES_IN_A_ROW} writes in a row failed` };
    return this.stop !== undefined;
  }

  /** Rule 11 again, on a read that is fresh enough to write on. */
  async #stillValid(wave: readonly Operation[]): Promise<Operation[]> {
    const { spec, planId, reader, window, clock, clearance } = this.writing;
    // A transaction compares under its own lock, which is fresher than any read.
    const isOld = !this.writing.transactional && clock.monotonic() > this.snapshot.goodUntil - SECOND;
    if (!this.snapshot.isWhole || isOld) {
      const addresses = wave.filter(({ op }) => op !== 'append').map((operation) => addressOf(spec, planId, operation));
      const read = async (): Promise<Live> =>
        new Live(spec, addresses.length > 0 ? await reader.read(addresses) : [], window);
      this.snapshot = await takeSnapshot(clock, read, false);
    }
    return wave.filter((operation) => {
      const staleness = clearance.staleness(operation, this.snapshot.live);
      if (staleness) this.#skipAsStale(operation, staleness.reason);
      return !staleness;
    });
  }

  #skipAsStale(operation: Operation, reason: string): void {
    this.fates.set(operation.key, { status: 'skipped', stale: true, reason });
    if (!this.writing.clearance.maySkip(operation))
      this.stop ??= { cause: 'stale', reason: `${operation.key}: ${reason}` };
  }

  async #send(operations: readonly Operation[]): Promise<Map<string, Answer>> {
    const { clearance, writer, clock } = this.writing;
    const answers = new Map<string, Answer>();
    if (operations.length === 0 || this.#mustStop()) return answers;
    const isFresh = (): boolean => this.writing.transactional || clock.monotonic() <= this.snapshot.goodUntil;
    const wave = clearance.wave(operations, this.snapshot.live, {
      mayStart: () => !this.#mustStop() && isFresh(),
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

  async #verify(wave: readonly Operation[], answers: ReadonlyMap<string, Answer>): Promise<void> {
    const sent: Operation[] = [];
    for (const operation of wave) {
      const answer = answers.get(operation.key);
      if (answer?.status === 'stale') this.#skipAsStale(operation, answer.reason);
      else if (answer?.status === 'failed') this.fates.set(operation.key, answer);
      else if (answer) {
        this.fates.set(operation.key, fateOf(answer, { matches: false, reason: 'it was not read back' }));
        sent.push({ ...operation, id: operation.id ?? answer.id });
      }
    }
    for (const [key, sighting] of await readBack(this.writing, sent, this.writing.spec.verifyWithin)) {
      const fate = fateOf(answers.get(key), sighting);
      this.fates.set(key, fate);
      if (fate.status === 'mismatch')
        this.stop ??= { cause: 'mismatch', reason: `${key} did not read back as written` };
    }
  }

  /** Waves grow only on proof, and shrink to what fits into the life of one read. */
  #nextSize(wave: readonly Operation[]): number {
    const fates = wave.flatMap(({ key }) => this.fates.get(key) ?? []);
    if (this.writing.transactional) return wave.length;
    if (fates.length < wave.length) return Math.max(1, fates.length);
    return fates.some(({ status }) => status === 'verified') ? wave.length * GROWTH : wave.length;
  }
}

/** An accepted write that cannot be seen is a mismatch. One that was never answered stays unknown. */
export function fateOf(answer: Answer | undefined, { matches, id, read, reason }: Sighting): Fate {
  const known = id ?? (answer && 'id' in answer ? answer.id : undefined);
  if (matches) return { status: 'verified', id: known, read };
  if (answer?.status === 'accepted') return { status: 'mismatch', id: known, read, reason };
  return { status: 'unknown', id: known, read, reason: answer ? `${answer.reason}; ${reason}` : reason };
}
