import type { Reader } from '../model/adapter.ts';
import type { Values } from '../model/data.ts';
import type { Outcome } from '../model/entry.ts';
import { isFailure, messageOf } from '../model/errors.ts';
import { Live, type LiveRecord } from '../model/live.ts';
import type { Operation } from '../model/plan.ts';
import { differingFields, keyOf, valueAt } from '../model/record.ts';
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

export interface Sighting extends Pick<Outcome, 'id' | 'read' | 'reason'> {
  matches: boolean;
}

const FIRST_PAUSE = 100;

/**
 * Reads the records back until they match or the spec's `verify.within` is up. A read that fails matches nothing.
 * `first` is a read of them that was made since the write, where the caller has one.
 */
export async function readBack(
  readback: Readback,
  operations: readonly Operation[],
  first?: Live,
): Promise<Map<string, Sighting>> {
  const { spec, clock, signal } = readback;
  const deadline = clock.monotonic() + spec.verifyWithin;
  const sightings = new Map<string, Sighting>();
  let unmatched = operations;
  for (let round = 0; ; round++) {
    try {
      const live = round === 0 && first ? first : await readLive(readback, unmatched);
      for (const operation of unmatched) sightings.set(operation.key, sight(readback, live, operation, true));
    } catch (error) {
      if (!(isFailure(error) || signal.aborted)) throw error;
      const reason = `the readback failed: ${signal.aborted ? 'the run was stopped' : messageOf(error)}`;
      for (const { key } of unmatched) if (!sightings.has(key)) sightings.set(key, { matches: false, reason });
    }
    unmatched = unmatched.filter(({ key }) => !sightings.get(key)?.matches);
    const left = deadline - clock.monotonic();
    if (unmatched.length === 0 || left <= 0 || signal.aborted) return sightings;
    await clock.sleep(Math.min(FIRST_PAUSE * 2 ** round, left), signal);
  }
}

/** One read of these operations' records, with the read identity. Throws when it fails. */
export async function readLive(
  { spec, planId, window, reader }: Readback,
  operations: readonly Operation[],
): Promise<Live> {
  const addresses = operations.map((operation) => addressOf(spec, planId, operation));
  return new Live(spec, addresses.length > 0 ? await reader.read(addresses) : [], window);
}

/**
 * What a read says about one operation. With `isWhole`, the fields that the review showed as unchanged count too,
 * since some targets clear what an update leaves out. Long after a write, others may change those.
 */
export function sight({ spec, planId }: Readback, live: Live, operation: Operation, isWhole: boolean): Sighting {
  const { op, key } = operation;
  const id = operation.id ?? (op === 'append' ? addressOf(spec, planId, operation).token : undefined);
  const found = id === undefined ? live.withKey(key) : [live.withId(id)];
  if (found.length > 1) return { matches: false, reason: `${found.length} records have this key` };
  const [record] = found;

  switch (op) {
    case 'delete':
      // Some targets hand a deleted record's id to the next new one.
      return record && keyOf(spec, live.valuesOf(record)) === key
        ? { matches: false, reason: 'the record is still there' }
        : { matches: true, read: null };
    case 'append':
    case 'create':
    case 'update':
      return record
        ? compare(live, record, operation, isWhole)
        : { matches: false, read: null, reason: 'the record was not found' };
    default:
      return op satisfies never;
  }
}

function compare(live: Live, record: LiveRecord, { op, key, after, changed }: Operation, isWhole: boolean): Sighting {
  const { spec } = live;
  const values = live.valuesOf(record);
  const hasKey = keyOf(spec, values) === key;
  const written = spec.fields.filter((field) => changed.includes(field.name));
  const differing = differingFields(isWhole && hasKey && op === 'update' ? spec.fields : written, after, values);
  const wrong = differing.filter((field) => written.includes(field));

  const read: Values = {};
  for (const { name, sensitive } of [...written, ...differing])
    if (!sensitive) read[name] = valueAt(values, name) ?? null;
  const mismatch = (reason: string): Sighting => ({ matches: false, id: record.id, read, reason });

  // The next run would not see such a record, and would want to create it again.
  if (op === 'create' && !record.inScope) return mismatch('the new record lies outside `records.scope`');
  if (wrong.length > 0 || !hasKey) return mismatch(`the target holds another value for ${namesOf(wrong) || 'the key'}`);
  if (differing.length > 0) return mismatch(`${namesOf(differing)} changed too, which the plan did not ask for`);
  return { matches: true, id: record.id, read };
}

function namesOf(fields: readonly Field[]): string {
  return fields.map(({ name }) => name).join(', ');
}
