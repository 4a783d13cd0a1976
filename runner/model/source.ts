import type { Connection } from './adapter.ts';
import type { Data } from './data.ts';
import type { SpecMistake } from './errors.ts';
import { choice, type Schema } from './schema.ts';
import { type Spec, TRUST_CLASSES } from './spec.ts';

/** Keys that every source's schema takes. */
export const sourceProperties = {
  trust: choice(
    'Who can shape this source. Reviewers are warned of `human` and `agent`. Default: `machine`.',
    TRUST_CLASSES,
  ),
} as const;

/** What a person or an agent handed to this run: a file, or a value that is parsed already. */
export type Input = { path: string } | { value: Data };

export interface SourceConnection<Config> extends Connection<Config> {
  /** The source's name in the spec. */
  name: string;
  input: Input | undefined;
}

export interface Place {
  file: string;
  line?: number;
}

/** A complete read of one source. */
export interface Reading {
  value: Data;
  /** SHA-256 of what was read, in hex. */
  digest: string;
  /** The names that a row may have, where the source declares them. Any other name is a misspelling. */
  columns?: readonly string[];
  /** Where an element of `value` came from. */
  placeOf?(row: Data): Place | undefined;
  /** The source looks like an export that writes 1.234,5, so that 1.234 is ambiguous. */
  mayUseDecimalComma?: boolean;
  /** Cells that a spreadsheet saved in place of a value, such as `#N/A`. No field's value may hold one. */
  garbled?: ReadonlySet<string>;
}

/** Keep the module that exports this light, as for an adapter. */
export interface Source<Config = unknown> {
  schema: Schema;
  /** Mistakes that the schema cannot see, with paths from this source's own mapping. Offline. */
  check?(config: Config, spec: Spec): SpecMistake[];
  /** Throws an `InputError` for bad content, and an `OutageError` for a read that failed or is incomplete. */
  read(connection: SourceConnection<Config>): Promise<Reading>;
}
