import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { type Clock, SECOND } from '../../model/time.ts';
import { type Readback, readBack, readLive, type Sighting } from '../verify.ts';

const OLDEST_READ = 5 * SECOND;
/** With less time left than this, a read is not worth starting a wave on. */
const LEAST_LEFT = SECOND;
/** A wave's own read leaves this much time however long it took, or a slow target could never be written. */
const SHORTEST_USE = 2 * SECOND;

/** A read of the target. Its times are on the monotonic clock. */
export interface Snapshot {
  live: Live;
  takenAt: number;
  /** No write that relies on it may start later. */
  goodUntil: number;
}

export async function takeSnapshot(clock: Clock, read: () => Promise<Live>): Promise<Snapshot> {
  const startedAt = clock.monotonic();
  const live = await read();
  return { live, takenAt: clock.monotonic(), goodUntil: startedAt + OLDEST_READ };
}

/** How long a wave could write on a read like this one. */
export function lifeOf({ takenAt, goodUntil }: Snapshot): number {
  return Math.max(goodUntil - takenAt, SHORTEST_USE);
}

interface Held {
  snapshot: Snapshot;
  covers: ReadonlySet<Operation>;
}

/** Makes the reads between a plan's claim and its result: one fresh enough for each wave, and the readback after it. */
export class Lookout {
  #held: Held;
  /** The target is read so quickly that a readback can bring the next wave's records along, in time to write on them. */
  #readsAhead: boolean;

  /** `list` is the read that the gate went by. */
  constructor(
    readonly readback: Readback,
    operations: readonly Operation[],
    list: Snapshot,
  ) {
    this.#held = heldFor(operations, list);
    this.#readsAhead = !this.#isAppending && isQuick(list);
  }

  /** The last read, however old. */
  get last(): Snapshot {
    return this.#held.snapshot;
  }

  async before(wave: readonly Operation[]): Promise<Snapshot> {
    if (!this.#serves(wave)) {
      const snapshot = await this.#read(this.#isAppending ? [] : wave);
      this.#held = heldFor(wave, { ...snapshot, goodUntil: snapshot.takenAt + lifeOf(snapshot) });
    }
    return this.last;
  }

  /** Reads `sent` back. If `next` will need a read, one does for both, since each might take the target's whole list. */
  async after(sent: readonly Operation[], next: readonly Operation[]): Promise<Map<string, Sighting>> {
    const isShared = this.#readsAhead && sent.length > 0 && next.length > 0 && !this.#serves(next);
    // A failure may lie with the next wave's records, so the readback then makes a read of its own.
    const shared = isShared ? await this.#read([...sent, ...next]).catch(() => undefined) : undefined;
    if (isShared) this.#readsAhead = shared !== undefined && isQuick(shared);
    if (shared) this.#held = heldFor(next, shared);
    return readBack(this.readback, sent, shared?.live);
  }

  /** An append is compared with no live record. */
  get #isAppending(): boolean {
    return this.readback.spec.document.records.mode === 'append';
  }

  #serves(wave: readonly Operation[]): boolean {
    const { snapshot, covers } = this.#held;
    const left = snapshot.goodUntil - this.readback.clock.monotonic();
    return left >= LEAST_LEFT && wave.every((operation) => covers.has(operation));
  }

  #read(operations: readonly Operation[]): Promise<Snapshot> {
    return takeSnapshot(this.readback.clock, () => readLive(this.readback, operations));
  }
}

function isQuick({ takenAt, goodUntil }: Snapshot): boolean {
  return goodUntil - takenAt >= LEAST_LEFT;
}

/** Lets go of all other records, so that only one list is in memory at a time. */
function heldFor(operations: readonly Operation[], snapshot: Snapshot): Held {
  return { snapshot: { ...snapshot, live: snapshot.live.only(operations) }, covers: new Set(operations) };
}
