import type { Spelling } from '../values/spelling.ts';

export const NO_SPELLING: Spelling = {};

/** How `decimal(…)`, `timestamp(…)` and their like read text during the evaluation that is running. */
export const ambient: { spelling: Spelling } = { spelling: NO_SPELLING };
