import type { Live } from '../../model/live.ts';
import { type Clock, SECOND } from '../../model/time.ts';

const OLDEST_READ = 5 * SECOND;
/** A wave's own read leaves this much time however long it took, or a slow target could never be written. */
const SHORTEST_USE = 2 * SECOND;

/** A read of the target, and how long a write may rely on it. */
export interface Snapshot {
  live: Live;
  /** It covers the whole plan, and not only one wave. */
  isWhole: boolean;
  /** On the monotonic clock. */
  goodUntil: number;
}

export async function takeSnapshot(clock: Clock, read: () => Promise<Live>, isWhole: boolean): Promise<Snapshot> {
  const startedAt = clock.monotonic();
  const live = await read();
  return {
    live,
    isWhole,
    goodUntil: Math.max(startedAt + OLDEST_READ, isWhole ? 0 : clock.monotonic() + SHORTEST_USE),
  };
}
