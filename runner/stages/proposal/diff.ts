import { canonical } from '../../model/canonical.ts';
import type { Values } from '../../model/data.ts';
import { ValueError } from '../../model/errors.ts';
import type { LiveRecord } from '../../model/live.ts';
import type { Memory } from '../../model/memory.ts';
import { compareOperations, type LeftOut, type Operation } from '../../model/plan.ts';
import { Policy } from '../../model/policy.ts';
import { changedFields, dataOf, valueAt } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { changesOf } from '../../model/write.ts';
import type { Evidence } from '../evidence/index.ts';
import type { WantedRow } from '../evidence/wanted.ts';
import type { Changes } from './changes.ts';

/** The operations that would make the target match the evidence. */
export function diff(spec: Spec, evidence: Evidence, memory: Memory): Changes {
  const { wanted, live } = evidence;
  const operations: Operation[] = [];
  const ambiguous = new Set<string>();
  for (const [key, rows] of wanted.byKey) {
    const records = live.withKey(key);
    if (records.length > 1) ambiguous.add(key);
    if (records.length > 1 || (spec.document.records.mode === 'append' && memory.written.has(key))) continue;
    const operation = operationFor(spec, evidence, key, rows, records[0]);
    if (operation) operations.push(operation);
  }
  // Finds a bad `encode` now, and not after a person has approved.
  if (spec.fields.some((field) => field.encode)) {
    for (const operation of operations) changesOf(spec, operation, dataOf(spec.fields, operation.after ?? {}));
  }

  // A bad row may be the very one that a record belongs to, so nothing counts as missing from the evidence then.
  const badRows = wanted.badRows();
  const allowed = badRows.length > 0 ? [] : allowedDeletes(spec, evidence, memory, operations);
  const deletes: Operation[] = [];
  for (const operation of allowed) {
    if (live.withKey(operation.key).length > 1) ambiguous.add(operation.key);
    else deletes.push(operation);
  }

  const changes: Changes = {
    operations: [...deletes, ...operations].sort(compareOperations),
    leftOut: [...badRows, ...[...ambiguous].map((key) => ambiguity(key, live.withKey(key)))],
  };
  if (deletes.length === 0 || wanted.rows.all.length > 0) return changes;
  const reason = `the evidence has no rows, which would delete ${deletes.length} of the target's records`;
  return { ...changes, refusal: refuse('empty-evidence', reason) };
}

function ambiguity(key: string, records: readonly LiveRecord[]): LeftOut {
  return { key, cause: 'ambiguous', reason: `${records.length} live records have this key` };
}

function operationFor(
  spec: Spec,
  { wanted, live }: Evidence,
  key: string,
  rows: readonly WantedRow[],
  record: LiveRecord | undefined,
): Operation | undefined {
  const before = record ? live.valuesOf(record) : null;
  const fields = record ? spec.fields.filter((field) => !field.createOnly) : spec.fields;
  const [first, ...repeats] = rows;
  const values = first && wanted.reading(first.index, () => wanted.rows.valuesOf(first.row, fields, before));
  if (!first || !values) return undefined;
  const agrees = ({ index, row }: WantedRow): true | undefined =>
    wanted.reading(index, () => {
      if (canonical(wanted.rows.valuesOf(row, fields, before)) === canonical(values)) return true;
      throw new ValueError(`an earlier row has the key ${key} too, with other values`, 'keep one of the rows');
    });
  if (!repeats.map(agrees).every(Boolean)) return undefined;

  const changed = changedFields(spec, before, values);
  if (changed.length === 0) return undefined;
  const after: Values = { ...before };
  for (const name of changed) after[name] = valueAt(values, name) ?? null;
  const op = record ? 'update' : spec.document.records.mode === 'append' ? 'append' : 'create';
  const operation: Operation = { op, key, ...(record && { id: record.id }), before, after, changed };
  if (spec.contextFields.length === 0) return operation;
  return wanted.reading(first.index, () => ({
    ...operation,
    context: wanted.rows.valuesOf(first.row, spec.contextFields, before),
  }));
}

/** The live records that the evidence lacks, as far as `allow.delete` covers them. */
function allowedDeletes(
  spec: Spec,
  { wanted, live, window }: Evidence,
  memory: Memory,
  others: readonly Operation[],
): Operation[] {
  if (!spec.document.allow?.delete) return [];
  const missing = [...live.keys()].filter((key) => !wanted.byKey.has(key) && !wanted.leftAlone.has(key));
  const candidates = missing.flatMap((key) =>
    live.withKey(key).map((record) => {
      const operation: Operation = {
        op: 'delete',
        key,
        id: record.id,
        before: live.valuesOf(record),
        after: null,
        changed: [],
      };
      return { operation, record };
    }),
  );
  const policy = new Policy(spec, memory, [...candidates.map(({ operation }) => operation), ...others], window);
  return candidates
    .filter(({ operation, record }) => policy.coversDelete(operation, record.item))
    .map(({ operation }) => operation);
}
