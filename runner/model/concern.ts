import { shortId } from './layout.ts';
import { isAsWritten, type Memory } from './memory.ts';
import type { Operation } from './plan.ts';
import { valueAt } from './record.ts';
import type { Field, Spec } from './spec.ts';

/** The fields that this operation would overwrite and that no longer hold what we last wrote. */
export function correctedFields(spec: Spec, memory: Memory, { op, key, before, changed }: Operation): Field[] {
  const written = memory.written.get(key);
  if (!written || !before) return [];
  return spec.fields.filter(
    (field) =>
      (op === 'delete' || changed.includes(field.name)) &&
      isAsWritten(written, field, valueAt(before, field.name) ?? null) === false,
  );
}

/** What in the record's past calls for a person, whatever the spec's tiers say. */
export function concernAbout(spec: Spec, memory: Memory, operation: Operation): string | undefined {
  const { op, key, changed } = operation;
  const open = memory.open.get(key)?.at(-1);
  if (open) {
    const { status, reason } = open.outcome;
    return `its last write, in plan ${shortId(open.plan.id)}, ended as ${status}${reason ? `: ${reason}` : ''}`;
  }
  const stale = memory.stale.get(key);
  if (stale) return `someone changed it in the target while plan ${shortId(stale)} waited`;
  if (!memory.written.has(key)) return undefined;
  if (op === 'create') return 'someone removed it from the target since our last write';
  const corrected = correctedFields(spec, memory, operation).map((field) => field.name);
  if (corrected.length > 0) return `someone changed ${corrected.join(', ')} in the target since our last write`;
  const isBlind = op === 'update' && spec.fields.some((field) => field.sensitive && changed.includes(field.name));
  return isBlind
    ? 'the ledger keeps no sensitive value, so it cannot show whether someone corrected this one'
    : undefined;
}
