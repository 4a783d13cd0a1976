import type { Colors } from 'picocolors/types.js';
import { type Ending, isOpen } from '../../model/entry.ts';
import { EXIT, type ExitCode, type Mistake } from '../../model/errors.ts';
import { shortId } from '../../model/layout.ts';
import { renderRefusal } from '../../render/terminal/refusal.ts';
import { renderResult } from '../../render/terminal/result.ts';
import { inert } from '../../render/text.ts';
import type { Account } from '../../stages/audit/attend.ts';
import { exitFor, highest, problemsIn } from './problems.ts';

/** With `onlyNew`, trouble that the ledger knew of already does not count. */
export function exitOf({ failure, refusals, results, wasInterrupted }: Account, onlyNew = false): ExitCode {
  const counts = ({ isNew }: { isNew: boolean }): boolean => isNew || !onlyNew;
  return highest([
    failure && counts(failure) ? exitFor(failure.error) : EXIT.done,
    wasInterrupted ? EXIT.outage : EXIT.done,
    refusals.some(counts) ? EXIT.refused : EXIT.done,
    results.some(({ outcomes }) => outcomes.some(isOpen)) ? EXIT.open : EXIT.done,
  ]);
}

export interface AccountJson extends Pick<Account, 'spec' | 'refusals' | 'warnings'> {
  ended: { id: string; as: Ending; reason: string }[];
  problems: Mistake[];
}

export function accountJson({ spec, ended, refusals, warnings, failure }: Account): AccountJson {
  return {
    spec,
    ended: ended.map(({ plan, as, reason }) => ({ id: plan.id, as, reason })),
    refusals,
    warnings,
    problems: problemsIn(failure?.error),
  };
}

/** What happened, with `own` lines of the command's in the middle. Empty when nothing did. */
export function accountLines(
  { spec, results, ended, refusals, warnings }: Account,
  colors: Colors,
  own: readonly string[] = [],
): string[] {
  const name = colors.bold(spec);
  const quietly = ended.filter(({ plan }) => !refusals.some((refusal) => refusal.plan === plan.id));
  return [
    ...quietly.map(({ plan, as, reason }) => `${name}: plan ${shortId(plan.id)} ${as}: ${inert(reason)}`),
    ...results.map((result) => renderResult(result, colors)),
    ...own,
    ...refusals.map(
      (refusal) => `${name}${refusal.plan ? `: plan ${shortId(refusal.plan)}` : ''}\n${renderRefusal(refusal, colors)}`,
    ),
    ...warnings.map((warning) => `${name}: ${colors.yellow(inert(warning))}`),
  ];
}
