import { ValueError } from '../../model/errors.ts';
import type { Spec } from '../../model/spec.ts';
import { writeFor } from '../../model/write.ts';
import type { Evidence } from '../evidence/index.ts';
import { adapterOf, connectionTo, type Surroundings } from '../run.ts';
import type { Changes } from './changes.ts';

/** A value that the target can never take makes its row a bad one, before a person is asked to approve it. */
export async function vet(
  spec: Spec,
  surroundings: Surroundings,
  { wanted, live, window }: Evidence,
  changes: Changes,
): Promise<Changes> {
  const check = await adapterOf(spec).vetter?.(connectionTo(spec, window, surroundings));
  if (!check) return changes;
  const unfit = new Set<string>();
  for (const operation of changes.operations) {
    const [row] = wanted.byKey.get(operation.key) ?? [];
    if (!row) continue;
    try {
      await check(writeFor(spec, '', operation, live));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      wanted.noteBad(row.index, error);
      unfit.add(operation.key);
    }
  }
  if (unfit.size === 0) return changes;
  return {
    ...changes,
    leftOut: [...wanted.badRows(), ...changes.leftOut.filter(({ cause }) => cause !== 'bad-row')],
    operations: changes.operations.filter(({ op, key }) => op !== 'delete' && !unfit.has(key)),
  };
}
