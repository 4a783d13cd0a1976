import { digestOf } from './canonical.ts';
import type { DataMap, Value, Values } from './data.ts';
import { comparable, toData } from './field.ts';
import type { Operation, PlanField } from './plan.ts';
import type { Field, Spec } from './spec.ts';

export function valueAt(values: Values | null | undefined, name: string): Value | undefined {
  return values && Object.hasOwn(values, name) ? values[name] : undefined;
}

export function same(field: Field, a: Value, b: Value): boolean {
  return a === b || comparable(field, a) === comparable(field, b);
}

/** The fields in which two records differ. An absent field counts as null. */
export function differingFields(fields: readonly Field[], a: Values | null, b: Values | null): Field[] {
  return fields.filter((field) => !same(field, valueAt(a, field.name) ?? null, valueAt(b, field.name) ?? null));
}

/** A record's key as text; undefined when a part of it is missing. Several parts are joined with slashes. */
export function keyOf({ keyFields }: Spec, values: Values): string | undefined {
  let key: string | undefined;
  for (const field of keyFields) {
    const value = valueAt(values, field.name);
    if (value === undefined || value === null || value === '') return undefined;
    let part = typeof value === 'string' ? value : JSON.stringify(value);
    if (field.ignoreCase) part = part.toLowerCase();
    if (keyFields.length > 1) part = part.replace(/[%/]/g, encodeURIComponent);
    key = key === undefined ? part : `${key}/${part}`;
  }
  return key;
}

/** The fields that an operation writes, sorted. */
export function changedFields({ fields }: Spec, before: Values | null, after: Values | null): string[] {
  const changed: string[] = [];
  for (const field of fields) {
    const value = valueAt(after, field.name);
    if (value !== undefined && !(before && same(field, valueAt(before, field.name) ?? null, value)))
      changed.push(field.name);
  }
  return changed.sort();
}

/** The values as expressions and adapters see them. An absent field is null there. */
export function dataOf(fields: readonly Field[], values: Values): DataMap {
  const data: DataMap = {};
  for (const field of fields) data[field.name] = toData(field, valueAt(values, field.name) ?? null);
  return data;
}

export function planFields({ fields, keyFields, contextFields }: Spec): PlanField[] {
  return [...fields, ...contextFields].map((field) => ({
    name: field.name,
    type: field.type,
    ...(keyFields.includes(field) && { key: true }),
    ...(field.sensitive && { sensitive: true }),
    ...(field.context && { context: true }),
  }));
}

/** Names what an operation would bring about, whatever the record holds now. Sensitive values must be tags. */
export function fingerprint({ op, key, after, changed }: Operation): string {
  return digestOf([op, key, changed.map((name) => [name, valueAt(after, name) ?? null])]).slice(0, 32);
}
