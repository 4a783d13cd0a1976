import { canonical } from '../../model/canonical.ts';
import type { Values } from '../../model/data.ts';
import { isWellFormed } from '../../model/field.ts';
import { compareOperations, type Operation } from '../../model/plan.ts';
import { changedFields, keyOf, valueAt } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { given } from './facts.ts';

/** The review goes by an operation's `op`, `key` and `changed`, so each must say what its values do. */
export const checkShape = given(['signed', 'draft'], ({ spec, draft: { operations } }) => {
  const names = new Set(spec.fields.map((field) => field.name));
  const keys = new Set<string>();
  const ids = new Set<string | undefined>();
  for (const [index, operation] of operations.entries()) {
    const previous = operations[index - 1];
    const isRepeated = keys.has(operation.key) || (operation.id !== undefined && ids.has(operation.id));
    const isMisplaced = previous !== undefined && compareOperations(previous, operation) > 0;
    const fault = isRepeated || isMisplaced ? 'is repeated or out of order' : faultIn(spec, names, operation);
    if (fault) return refuse('malformed-plan', `the operation on ${operation.key} ${fault}`);
    keys.add(operation.key);
    ids.add(operation.id);
  }
  return undefined;
});

function faultIn(
  spec: Spec,
  names: ReadonlySet<string>,
  { op, key, id, before, after, changed }: Operation,
): string | undefined {
  const isNew = op === 'create' || op === 'append';
  if ((op === 'append') !== (spec.document.records.mode === 'append')) return "does not fit the spec's mode";
  if ((before === null) !== isNew || (id === undefined) !== isNew || (after === null) !== (op === 'delete'))
    return `is no ${op}`;

  const isManaged = (values: Values | null): boolean => {
    const listed = Object.keys(values ?? {});
    return listed.every((name) => names.has(name)) && (values === null || isNew || listed.length === names.size);
  };
  if (!isManaged(before) || !isManaged(after)) return 'does not list exactly the managed fields';
  if ([before, after].some((values) => values && keyOf(spec, values) !== key)) return "has another record's key";

  for (const field of spec.fields) {
    const value = valueAt(after, field.name);
    if (value === undefined || value === valueAt(before, field.name)) continue;
    if (!changed.includes(field.name)) {
      if (canonical(value) === canonical(valueAt(before, field.name) ?? null)) continue;
      return 'misstates what it changes';
    }
    if (!isWellFormed(field, value)) return `has a value for ${field.name} that is no ${field.type}`;
    if (op === 'update' && field.createOnly) return `changes ${field.name}, which is set on create only`;
  }
  const actual = changedFields(spec, before, after);
  const isAsStated = actual.length === changed.length && actual.every((name, index) => name === changed[index]);
  return isAsStated && (op === 'delete' || changed.length > 0) ? undefined : 'misstates what it changes';
}
