import type { Reader } from '../model/adapter.ts';
import type { Values } from '../model/data.ts';
import type { Outcome } from '../model/entry.ts';
import { isFailure } from '../model/errors.ts';
import { Live, type LiveRecord } from '../model/live.ts';
import type { Operation } from '../model/plan.ts';
import { keyOf, same, valueAt } from '../model/record.ts';
import type { Field, Spec } from '../model/spec.ts';
import type { Clock, Window } from '../model/time.ts';
import { addressOf } from '../model/write.ts';

export interface Readback {
  spec: Spec;
  planId: string;
  window: Window | undefined;
  reader: Reader;
  clock: Clock;
  /** Ends the waiting for a lagging target. */
  signal: AbortSignal;
}

/** What a read says about one operation. */
export interface Sighting extends Pick<Outcome, 'id' | 'read' | 'reason'> {
  matches: boolean;
}

const FIRST_PAUSE = 100;

/** Reads the records back until they match or the time is up. A read that fails matches nothing. */
export async function readBack(
  readback: Readback,
  operations: readonly Operation[],
  within: number,
): Promise<Map<string, Sighting>> {
  const { clock, signal } = readback;
  const deadline = clock.monotonic() + within;
  const sightings = new Map<string, Sighting>();
  let unmatched = operations;
  for (let pause = FIRST_PAUSE; unmatched.length > 0; pause *= 2) {
    try {
      for (const [key, sighting] of await readOnce(readback, unmatched, () => true)) sightings.set(key, sighting);
    } catch (error) {
      if (!(isFailure(error) || signal.aborted)) throw error;
      const failed = {
        matches: false,
        reason: `the readback failed: ${signal.aborted ? 'the run was stopped' : (error as Error).message}`,
      };
      for (const { key } of unmatched) if (!sightings.has(key)) sightings.set(key, failed);
    }
    unmatched = unmatched.filter(({ key }) => !sightings.get(key)?.matches);
    const left = deadline - clock.monotonic();
    if (unmatched.length === 0 || left <= 0 || signal.aborted) break;
    await clock.sleep(Math.min(pause, left), signal);
  }
  return sightings;
}

/**
 * One read with the read identity. Throws when it fails. Where `isWhole` holds, the fields that the review showed as
 * unchanged count too, since some targets clear what an update leaves out. Long after a write, others may change those.
 */
export async function readOnce(
  { spec, planId, window, reader }: Readback,
  operations: readonly Operation[],
  isWhole: (key: string) => boolean,
): Promise<Map<string, Sighting>> {
  const addresses = operations.map((operation) => addressOf(spec, planId, operation));
  const live = new Live(spec, await reader.read(addresses), window);
  return new Map(
    operations.map((operation, index) => {
      const id = operation.id ?? (operation.op === 'append' ? addresses[index]?.token : undefined);
      const record = id === undefined ? undefined : live.withId(id);
      const found = id === undefined ? live.withKey(operation.key) : record ? [record] : [];
      return [operation.key, compare(live, operation, found, isWhole(operation.key))];
    }),
  );
}

function compare(
  live: Live,
  { op, key, after, changed }: Operation,
  found: readonly LiveRecord[],
  isWhole: boolean,
): Sighting {
  const { spec } = live;
  const [record] = found;
  if (found.length > 1) return { matches: false, reason: `${found.length} records have this key` };
  const values = record && live.valuesOf(record);
  // Some targets hand a deleted record's id to the next new one.
  const isThere = values !== undefined && keyOf(spec, values) === key;

  switch (op) {
    case 'delete':
      return isThere ? { matches: false, reason: 'the record is still there' } : { matches: true, read: null };
    case 'append':
    case 'create':
    case 'update': {
      if (!record || !values) return { matches: false, read: null, reason: 'the record was not found' };
      const written = spec.fields.filter((field) => changed.includes(field.name));
      const differs = (field: Field): boolean =>
        !same(field, valueAt(after, field.name) ?? null, valueAt(values, field.name) ?? null);
      const upset =
        isWhole && isThere && op === 'update'
          ? spec.fields.filter((field) => !written.includes(field) && differs(field))
          : [];
      const differing = written.filter(differs);
      const read: Values = {};
      for (const { name, sensitive } of [...written, ...upset])
        if (!sensitive) read[name] = valueAt(values, name) ?? null;
      // The next run would not see such a record, and would want to create it again.
      if (op === 'create' && !record.inScope)
        return { matches: false, id: record.id, read, reason: 'the new record lies outside `records.scope`' };
      if (differing.length > 0 || !isThere)
        return {
          matches: false,
          id: record.id,
          read,
          reason: `the target holds another value for ${namesOf(differing) || 'the key'}`,
        };
      if (upset.length === 0) return { matches: true, id: record.id, read };
      return {
        matches: false,
        id: record.id,
        read,
        reason: `${namesOf(upset)} changed too, which the plan did not ask for`,
      };
    }
    default:
      return op satisfies never;
  }
}

function namesOf(fields: readonly Field[]): string {
  return fields.map(({ name }) => name).join(', ');
}
