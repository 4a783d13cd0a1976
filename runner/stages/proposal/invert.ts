import type { Values } from '../../model/data.ts';
import type { Outcome } from '../../model/entry.ts';
import { isWellFormed } from '../../model/field.ts';
import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { changedFields, differingFields, valueAt } from '../../model/record.ts';
import type { Spec } from '../../model/spec.ts';

interface Irreversible {
  note: string;
  /** The target has moved on since the write. */
  isConflict?: true;
}

function conflict(note: string): Irreversible {
  return { note: `a conflict: ${note}`, isConflict: true };
}

/** The inverse operation. A `note` names what it cannot restore. */
export function invert(
  spec: Spec,
  live: Live,
  { op, key, id, before, after, changed, status, read }: Outcome,
): Operation | Irreversible {
  if (op === 'append') return { note: 'an append, such as a mail or a comment, cannot be taken back' };
  const [record, namesake] = live.withKey(key);
  const now = record ? live.valuesOf(record) : null;
  if (namesake) return conflict('several live records have this key');

  const touched = spec.fields.filter(({ name }) =>
    op === 'delete' ? valueAt(before, name) !== undefined : changed.includes(name),
  );
  const restorable = touched.filter(
    (field) => !field.sensitive && (op === 'create' || isWellFormed(field, valueAt(before, field.name) ?? null)),
  );
  const lost = touched.filter((field) => !restorable.includes(field)).map(({ name }) => name);
  const former: Values = Object.fromEntries(restorable.map(({ name }) => [name, valueAt(before, name) ?? null]));
  const note =
    lost.length > 0
      ? `${lost.join(', ')} cannot be restored: the former value is sealed, or does not fit the field`
      : undefined;

  if (op === 'delete') {
    if (record) return conflict('a record with this key exists');
    const values = Object.fromEntries(Object.entries(former).filter(([, value]) => value !== null));
    const rest = 'it comes back as a new record, without its id and its unmanaged fields';
    return {
      op: 'create',
      key,
      before: null,
      after: values,
      changed: changedFields(spec, null, values),
      note: note ? `${rest}; ${note}` : rest,
    };
  }
  if (!record || !now || (id !== undefined && record.id !== id)) return conflict('the record is gone, or out of scope');
  const left = status === 'mismatch' && read ? read : after;
  const moved = differingFields(restorable, left, now);
  if (moved.length > 0) return conflict(`${moved.map(({ name }) => name).join(', ')} changed in the target since`);
  if (op === 'create') return { op: 'delete', key, id: record.id, before: now, after: null, changed: [] };

  const restored = changedFields(spec, now, former);
  if (restored.length === 0) return { note: note ?? 'it holds the former values already' };
  const values = { ...now, ...Object.fromEntries(restored.map((name) => [name, valueAt(former, name) ?? null])) };
  return { op: 'update', key, id: record.id, before: now, after: values, changed: restored, note };
}
