import type { LeftOut, Operation } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';

/** What should be done, and what was left out on the way there. */
export interface Changes {
  operations: Operation[];
  leftOut: LeftOut[];
  /** Stops all of it. */
  refusal?: Refusal;
}

/** Leaves out each operation for which `why` gives a reason. */
export function without(changes: Changes, why: (operation: Operation) => Omit<LeftOut, 'key'> | undefined): Changes {
  const leftOut = [...changes.leftOut];
  const operations = changes.operations.filter((operation) => {
    const reason = why(operation);
    if (reason) leftOut.push({ key: operation.key, ...reason });
    return !reason;
  });
  return { ...changes, operations, leftOut };
}
