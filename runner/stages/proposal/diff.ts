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
  const ambiguous: LeftOut[] = [];
  for (const [key, rows] of wanted.byKey) {
    const records = live.withKey(key);
    if (records.length > 1) ambiguous.push(ambiguity(key, records));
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
  const deletes = badRows.length > 0 ? [] : deletesFor(spec, evidence, memory, operations, ambiguous);
  const changes = {
    operations: [...deletes, ...operations].sort(compareOperations),
    leftOut: [...badRows, ...ambiguous],
  };
  if (deletes.length === 0 || wanted.rows.all.length > 0) return changes;
  return {
    ...changes,
    refusal: refuse(
      'empty-evidence',
      `the evidence has no rows, which would delete ${deletes.length} of the target's records`,
    ),
  };
}

export function ambiguity(key: string, records: readonly LiveRecord[]): LeftOut {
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

function deletesFor(
  spec: Spec,
  { wanted, live, window }: Evidence,
  memory: Memory,
  others: readonly Operation[],
  ambiguous: LeftOut[],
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
  const covered = candidates
    .filter(({ operation, record }) => policy.coversDelete(operation, record.item))
    .map(({ operation }) => operation);
  const isUnique = ({ key }: Operation): boolean => live.withKey(key).length === 1;
  for (const key of new Set(covered.filter((operation) => !isUnique(operation)).map(({ key }) => key))) {
    ambiguous.push(ambiguity(key, live.withKey(key)));
  }
  return covered.filter(isUnique);
}
