import type { Data, Value } from './data.ts';
import type { Field, SpecDocument } from './spec.ts';

/** What settles the spellings that could be read in two ways. */
export interface Spelling extends Pick<SpecDocument, 'timezone' | 'locale'> {
  mayUseDecimalComma?: boolean;
}

/** The value that the evidence asks for; undefined leaves the field alone. Throws a `ValueError`. */
export declare function fromEvidence(field: Field, data: Data | undefined, spelling: Spelling): Value | undefined;

/** The value that the target holds; a missing one is null. What does not fit the type is kept as it is, and equals no wanted value. */
export declare function fromTarget(field: Field, data: Data | undefined, spelling: Spelling): Value;

/** Whether a value in a plan has the one form that `fromEvidence` gives this field. */
export declare function isWellFormed(field: Field, value: Value): boolean;

/** The value as expressions and adapters see it. */
export declare function toData(field: Field, value: Value): Data;

/** Text that is equal exactly when two values are. The diff, the state check and the readback all go by it. */
export declare function comparable(field: Field, value: Value): string;
