/**
 * What the conformance suite needs from each adapter. The suite looks for `harnesses/<type>.ts`, which exports
 * `harness`. It runs in `npm test`, so a harness needs nothing but Node, git and the package's dependencies.
 */

/** One record of the suite's evidence. A harness stores it in whatever shape suits its target. */
export interface Row {
  /** The key: lower-case letters, digits and hyphens. */
  code: string;
  /** Any well-formed text without NUL or CR. It may span lines and never starts or ends with white space. */
  note: string;
  /** A decimal of up to 30 digits, at most 6 of them after the point, with no trailing zero there. */
  amount: string;
}

/** One empty target, for one test. Its methods go around the adapter, as another user of the target would. */
export interface Target {
  /**
   * The parts of the spec that differ by adapter. The suite adds the evidence, `records.from`, `allow` and `verify`.
   * The fields see a `Row` as `row`, with all three values as strings. A target that appends sets `mode`.
   */
  spec: {
    target: { type: string } & Record<string, unknown>;
    records: { key: string[]; fields: Record<string, unknown>; mode?: 'append' } & Record<string, unknown>;
  };
  /** The variables that the spec names, for both identities. */
  env: Record<string, string>;

  /** What the target holds, in any order. A record that is there twice is listed twice. */
  rows(): Promise<Row[]>;
  /**
   * A value that changes with every write that reaches the target, even one that stores the same values again:
   * a count of changing requests, row versions, a branch's tip. The suite only compares it with an earlier one.
   */
  trace(): Promise<unknown>;

  /** The next write is stored, but its answer never arrives. */
  loseNextAnswer(): Promise<void>;
  /** The next write is answered with success, but not stored. */
  dropNextWrite(): Promise<void>;

  /** Required unless the adapter's capabilities for `spec.target` lack `update`. */
  records?: {
    /** Creates the record with this code, or sets its note and amount. */
    put(row: Row): Promise<void>;
    /** Changes something about a record that the spec does not manage. The result tells whether that is still so. */
    editUnmanaged(code: string): Promise<() => Promise<boolean>>;
  };

  stop(): Promise<void>;
}

export interface Harness {
  /** For an adapter that syncs records. */
  start?(): Promise<Target>;
  /** For an adapter that appends: a target whose spec has `mode: append`. */
  startAppending?(): Promise<Target>;
  /** Ends whatever the targets share, such as a database that is slow to start. */
  close?(): Promise<void>;
}
