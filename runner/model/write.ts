import type { Address, Write } from './adapter.ts';
import { sha256 } from './canonical.ts';
import type { DataMap } from './data.ts';
import { InputError, ValueError } from './errors.ts';
import { compile } from './expression.ts';
import type { Live } from './live.ts';
import type { Operation } from './plan.ts';
import { dataOf } from './record.ts';
import type { Spec } from './spec.ts';

export function addressOf(spec: Spec, planId: string, { op, id, key, before, after }: Operation): Address {
  return { op, id, values: dataOf(spec.fields, after ?? before ?? {}), token: sha256(`${planId} ${key}`).slice(0, 32) };
}

/** The changed fields in the form and at the paths that the target takes. */
export function changesOf(spec: Spec, { key, changed }: Operation, values: DataMap): DataMap {
  const changes: DataMap = {};
  for (const { name, write, encode, sensitive } of spec.fields) {
    if (!changed.includes(name)) continue;
    const value = values[name] ?? null;
    try {
      changes[write ?? name] = encode === undefined ? value : (compile(encode)({ value }) ?? null);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const message = `cannot encode ${name} of ${key}${sensitive ? '' : `: ${error.message}`}`;
      throw new InputError({ file: spec.file, message, fix: `correct records.fields.${name}.encode` });
    }
  }
  return changes;
}

/** A plan holds values, never a request: what is sent follows from them and the spec. */
export function writeFor(spec: Spec, planId: string, operation: Operation, live: Live): Write {
  const address = addressOf(spec, planId, operation);
  const { key, id } = operation;
  return {
    ...address,
    key,
    changes: changesOf(spec, operation, address.values),
    live: id === undefined ? undefined : live.withId(id),
  };
}
