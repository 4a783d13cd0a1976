import { correctedFields } from '../../model/concern.ts';
import { shortId } from '../../model/layout.ts';
import { isAsWritten, type Memory } from '../../model/memory.ts';
import type { Operation } from '../../model/plan.ts';
import { fingerprint, valueAt } from '../../model/record.ts';
import { tagged } from '../../model/sensitive.ts';
import type { Field, Spec } from '../../model/spec.ts';
import { type Changes, without } from './changes.ts';

/** Leaves alone what a person changed in the target, for as long as the evidence has nothing new to say about it. */
export function respectCorrections(spec: Spec, memory: Memory, changes: Changes): Changes {
  if (spec.document.records.onCorrection === 'propose') return changes;
  const leftOut = [...changes.leftOut];
  const operations = changes.operations.flatMap((operation): Operation[] => {
    const { op, key, before, after, changed } = operation;
    const written = memory.written.get(key);
    // After a mismatch, what differs may be our own doing. A person is asked, and told so.
    const isInDoubt = memory.open.get(key)?.some(({ outcome }) => outcome.status === 'mismatch');
    if (!written || !after || isInDoubt) return [operation];
    const isOldNews = (field: Field): boolean =>
      isAsWritten(written, field, valueAt(after, field.name) ?? null) !== false;

    if (op === 'create') {
      if (!spec.fields.every(isOldNews)) return [operation];
      leftOut.push({ key, cause: 'corrected', reason: 'someone removed it from the target since our last write' });
      return [];
    }
    const theirs = correctedFields(spec, memory, operation)
      .filter(isOldNews)
      .map((field) => field.name);
    if (theirs.length === 0) return [operation];
    leftOut.push({
      key,
      cause: 'corrected',
      reason: `someone changed ${theirs.join(', ')} in the target since our last write`,
    });
    const kept = Object.fromEntries(theirs.map((name) => [name, valueAt(before, name) ?? null]));
    const rest = changed.filter((name) => !theirs.includes(name));
    return rest.length > 0 ? [{ ...operation, after: { ...after, ...kept }, changed: rest }] : [];
  });
  return { ...changes, operations, leftOut };
}

/** Does not ask again what people have said no to. */
export function respectRejections(
  spec: Spec,
  { rejected }: Memory,
  changes: Changes,
  planKey: string | undefined,
): Changes {
  if (rejected.size === 0) return changes;
  return without(changes, (operation) => {
    const id = rejected.get(fingerprint(tagged(spec.fields, operation, planKey)));
    return id
      ? {
          cause: 'rejected',
          reason: `it was in plan ${shortId(id)}, and was turned down or undone; \`writepath lift ${shortId(id)}\` asks again`,
        }
      : undefined;
  });
}
