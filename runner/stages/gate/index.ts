import type { Refusal } from '../../model/refusal.ts';
import { checkAccess, checkAge, checkDeletes, checkMerge, checkReviews } from './approval.ts';
import { checkBudget, checkLimits, checkPermission, checkPolicy } from './authorization.ts';
import { checkRepository, checkSpec, checkTarget, checkTerms } from './binding.ts';
import type { KnownFacts, Rule } from './facts.ts';
import { checkDescription, checkFiles, checkReview } from './integrity.ts';
import { checkProtection, checkUnspent } from './once.ts';
import { checkDropped } from './orders.ts';
import { checkShape } from './shape.ts';
import { checkRemainder, checkState } from './state.ts';

const RULES: readonly Rule[] = [
  // Is it what was reviewed?
  checkRepository,
  checkUnspent,
  checkSpec,
  checkTarget,
  checkTerms,
  checkShape,
  checkReview,
  checkFiles,
  checkDescription,
  // May it be written?
  checkMerge,
  checkAge,
  checkReviews,
  checkDropped,
  checkAccess,
  checkLimits,
  checkBudget,
  checkDeletes,
  checkPolicy,
  checkPermission,
  // Is the world still as the plan found it?
  checkState,
  checkRemainder,
  checkProtection,
];

/**
 * The gate. Each rule has its say once its facts are known, so a dry run, a proposal and the write itself all ask
 * here. A final refusal goes before one that waits, so that a doomed plan does not wait for ever.
 */
export function decide(facts: KnownFacts): Refusal | undefined {
  let waiting: Refusal | undefined;
  for (const rule of RULES) {
    const refusal = rule(facts);
    if (refusal?.final) return refusal;
    waiting ??= refusal;
  }
  return waiting;
}
