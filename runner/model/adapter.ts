import type { DataMap } from './data.ts';
import type { Environment } from './environment.ts';
import type { SpecMistake } from './errors.ts';
import type { ResolvedTarget } from './plan.ts';
import type { Schema } from './schema.ts';
import type { OperationKind, Spec } from './spec.ts';
import type { Clock, Window } from './time.ts';

/** What one half of an adapter works with. */
export interface Connection<Config> {
  config: Config;
  spec: Spec;
  environment: Environment;
  /** The repository's work tree, from which paths in a spec start. */
  root: string;
  window: Window | undefined;
  clock: Clock;
  /** Aborts when the run must end. Whatever is in flight is then given up at once. */
  signal: AbortSignal;
}

/** A record as the target holds it. The spec's fields say how values are read from `item`. */
export interface LiveItem {
  id: string;
  item: DataMap;
}

/** Says which record is meant: by `id` where that is known, else by the key fields in `values`. */
export interface Address {
  op: OperationKind;
  id?: string;
  /** The managed values as expressions see them: the wanted ones, or the former ones for a delete. */
  values: DataMap;
  /** Hex digits that are fixed for this operation of this plan: an idempotency key, or a mail's Message-ID. */
  token: string;
}

/** Holds the read identity and changes nothing. An incomplete read throws an `OutageError`. */
export interface Reader {
  /** Every record. A target that looks up by key may return only the candidates for these key values. */
  list(keys: readonly DataMap[]): Promise<LiveItem[]>;
  /**
   * The addressed records as they are now, in any order, with whichever requests are cheapest. Other records may
   * come along: the caller picks by id and key. Leaving one out says that it does not exist, so a reader that could
   * not see the collection throws. An append without an id is answered with a record whose id is its token.
   */
  read(addresses: readonly Address[]): Promise<LiveItem[]>;
  close(): Promise<void>;
}

/** One operation, ready to be sent. */
export interface Write extends Address {
  key: string;
  /** The fields to set, encoded for the wire, by their `write` path. Empty for a delete. */
  changes: DataMap;
  /** The record as it was last read, for an update or a delete. */
  live?: LiveItem;
}

declare const cleared: unique symbol;

/** Writes that have passed the gate. Nothing else can make this value. */
export interface Wave {
  readonly [cleared]: true;
  readonly writes: readonly Write[];
  /** Ask before each write leaves, after any wait. On false, it and the writes not yet started are `unsent`. */
  mayStart(): boolean;
  /** For a check under a lock: whether the plan still holds, given the records that have this write's id or key. */
  stillHolds(write: Write, found: readonly LiveItem[]): boolean;
  /** Report each answer as it comes, so that a run of failures can turn `mayStart` false. */
  answered(write: Write, answer: Answer): void;
}

/** What became of one write, as far as the write half can tell. Only the readback can call it verified. */
export type Answer =
  | { status: 'accepted'; id?: string }
  /** The target said no. */
  | { status: 'failed'; reason: string }
  /** It may have arrived: no answer, a 5xx, or only some of its requests went through. */
  | { status: 'unknown'; reason: string; id?: string }
  /** The target's own check (a lock, a version token) found the record changed. Nothing was written. */
  | { status: 'stale'; reason: string };

export type Permission = { granted: true } | { granted: false; reason: string };

/** Holds the write identity. Only the apply stage gets one. */
export interface Writer {
  /** Asks the target whether these writes would be permitted, without writing. Granted where there is no check. */
  checkPermission(writes: readonly Write[]): Promise<Permission>;
  /**
   * Sends the writes and reports each through `wave.answered`. One that gets no report counts as unsent and may be
   * offered again, so report every write that may have left. If this throws, the unreported ones are unknown.
   */
  write(wave: Wave): Promise<void>;
  close(): Promise<void>;
}

export interface Capabilities {
  operations: readonly OperationKind[];
  /** The whole plan goes in one wave, which the target checks under a lock and takes or refuses as one. */
  transactional?: boolean;
}

/** Keep the module that exports this light: it is loaded for every command, and the halves only when they are used. */
export interface Adapter<Config = unknown> {
  /** Of the spec's `target`, with its `type`. */
  schema: Schema;
  /** Mistakes that the schema cannot see, with paths from the spec's root. Offline. */
  check(config: Config, spec: Spec): SpecMistake[];
  capabilities(config: Config): Capabilities;
  /** Where this identity's requests would go. It needs no credential of the other identity, and both must agree. */
  resolve(config: Config, environment: Environment, identity: 'read' | 'write'): ResolvedTarget;
  /**
   * For the planner: a check that throws a `ValueError` for a write that the write half would refuse for its values
   * alone. It uses no credential and no network, and its message quotes no value but the key.
   */
  vetter?(connection: Connection<Config>): Promise<(write: Write) => unknown>;
  reader(connection: Connection<Config>): Promise<Reader>;
  writer(connection: Connection<Config>): Promise<Writer>;
}
