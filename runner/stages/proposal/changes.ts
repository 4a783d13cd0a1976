import type { LeftOut, Operation } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';

/** What should be done, and what was left out on the way there. */
export interface Changes {
  operations: Operation[];
  leftOut: LeftOut[];
  /** Stops all of it. */
  refusal?: Refusal;
}
