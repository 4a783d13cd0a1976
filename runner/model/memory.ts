import { digestOf } from './canonical.ts';
import type { Value, Values } from './data.ts';
import { type Entry, isOpen, type Outcome, type Recheck, type Result } from './entry.ts';
import type { PlanRef } from './layout.ts';
import { same, valueAt } from './record.ts';
import { isSealed } from './seal.ts';
import type { Field } from './spec.ts';

/** A record as our last verified write left it. Long values are kept as digests, and sensitive ones not at all. */
export interface Written {
  values: Values;
  created: boolean;
}

/** What one spec's ledger says about single records and requests. It grows with them, so it is read only when needed. */
export interface Memory {
  written: Map<string, Written>;
  /** Outcomes that nothing has closed, by key. */
  open: Map<string, { plan: PlanRef; outcome: Outcome }[]>;
  /** Keys of records that changed under a plan, with that plan's id. */
  stale: Map<string, string>;
  /** Fingerprints of rejected operations, with the id of the plan that held them. */
  rejected: Map<string, string>;
  requests: Map<string, PlanRef[]>;
}

export function emptyMemory(): Memory {
  return { written: new Map(), open: new Map(), stale: new Map(), rejected: new Map(), requests: new Map() };
}

const LONGEST_KEPT = 200;

function shortened(value: Value): Value {
  const length =
    typeof value === 'string' ? value.length : typeof value === 'object' ? JSON.stringify(value).length : 0;
  return length > LONGEST_KEPT ? { $digest: digestOf(value).slice(0, 32) } : value;
}

/** Whether the field has the value that we last wrote; undefined when we have no record of that. */
export function isAsWritten(written: Written, field: Field, value: Value): boolean | undefined {
  const kept = valueAt(written.values, field.name);
  if (kept === undefined) return undefined;
  const isDigest = typeof kept === 'object' && kept !== null && '$digest' in kept;
  return isDigest ? JSON.stringify(kept) === JSON.stringify(shortened(value)) : same(field, kept, value);
}

export function openOutcomes({ open }: Memory, planId: string): Outcome[] {
  return [...open.values()].flat().flatMap(({ plan, outcome }) => (plan.id === planId ? [outcome] : []));
}

export const MEMORABLE: readonly Entry['kind'][] = ['proposal', 'result', 'recheck', 'end', 'rejection', 'lift'];

/** Takes one checked entry into the memory. */
export function remember(memory: Memory, entry: Entry): void {
  switch (entry.kind) {
    case 'proposal': {
      const { key } = entry.request;
      if (key !== undefined) memory.requests.set(key, [...(memory.requests.get(key) ?? []), entry.plan]);
      return;
    }
    case 'result':
    case 'recheck':
      for (const outcome of entry.outcomes) rememberOutcome(memory, entry, outcome);
      return;
    case 'end':
      if (entry.role !== 'apply' || entry.refusal?.code !== 'stale') return;
      for (const key of entry.refusal.keys ?? []) memory.stale.set(key, entry.plan.id);
      return;
    case 'rejection':
      for (const { fingerprint } of entry.operations) memory.rejected.set(fingerprint, entry.plan.id);
      return;
    case 'lift':
      for (const [fingerprint, id] of memory.rejected) if (id === entry.plan.id) memory.rejected.delete(fingerprint);
      return;
  }
}

/** A result's outcome may open a finding. A recheck's closes one. */
function rememberOutcome(memory: Memory, { kind, plan }: Result | Recheck, outcome: Outcome): void {
  const { key, status } = outcome;
  const former = memory.open.get(key) ?? [];
  const open = former.filter((other) => other.plan.id !== plan.id);
  if (kind === 'result' && isOpen(outcome)) open.push({ plan, outcome });
  if (open.length > 0) memory.open.set(key, open);
  else memory.open.delete(key);

  // Where the target refused our write and the record matches all the same, someone else made it so.
  const wasRefused = former.some((other) => other.plan.id === plan.id && other.outcome.status === 'failed');
  if (outcome.stale) memory.stale.set(key, plan.id);
  if (status === 'verified' && !wasRefused) rememberWrite(memory, outcome);
  if (status === 'mismatch' && kind === 'result') rememberLanded(memory, outcome);
}

function rememberWrite({ written, stale }: Memory, { op, key, after, read, changed }: Outcome): void {
  stale.delete(key);
  if (after === null) {
    written.delete(key);
    return;
  }
  const former = op === 'update' ? written.get(key) : undefined;
  const values = { ...former?.values };
  // An append is remembered by its key alone. A field that this write left as someone had corrected it stays theirs.
  for (const [name, value] of op === 'append' ? [] : Object.entries(after)) {
    if (isSealed(value) || (Object.hasOwn(values, name) && !changed.includes(name))) continue;
    values[name] = shortened(valueAt(read, name) ?? value);
  }
  written.set(key, { values, created: former?.created ?? op !== 'update' });
}

/** The fields of a mismatch that did read back as planned are our doing, and must not pass for a correction later. */
function rememberLanded({ written }: Memory, { key, after, read, changed }: Outcome): void {
  const former = written.get(key);
  if (!former) return;
  const values = { ...former.values };
  for (const name of changed) {
    const found = valueAt(read, name);
    if (found !== undefined && digestOf(found) === digestOf(valueAt(after, name) ?? null))
      values[name] = shortened(found);
  }
  written.set(key, { ...former, values });
}
