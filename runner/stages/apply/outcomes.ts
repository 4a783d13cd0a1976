import type { Answer } from '../../model/adapter.ts';
import type { Values } from '../../model/data.ts';
import type { Outcome } from '../../model/entry.ts';
import type { Environment } from '../../model/environment.ts';
import type { Plan } from '../../model/plan.ts';
import type { Sighting } from '../verify.ts';

const LONGEST_REASON = 500;

/** What a run has found out about one operation. */
export type Fate = Pick<Outcome, 'status' | 'id' | 'read' | 'reason' | 'stale'>;

/** An accepted write that cannot be seen is a mismatch. One that was never answered stays unknown. */
export function fateOf(answer: Answer | undefined, { matches, id, read, reason }: Sighting): Fate {
  const known = id ?? (answer && 'id' in answer ? answer.id : undefined);
  if (matches) return { status: 'verified', id: known, read };
  if (answer?.status === 'accepted') return { status: 'mismatch', id: known, read, reason };
  return { status: 'unknown', id: known, read, reason: answer ? `${answer.reason}; ${reason}` : reason };
}

/** Text that came from the target, made fit for a ledger that keeps it for ever. */
export function fitForLedger(text: string, environment: Environment): string {
  return environment.redact(text).slice(0, LONGEST_REASON).toWellFormed();
}

/** One outcome for each of the plan's operations, whatever became of it. Sensitive values stay sealed. */
export function outcomesOf(plan: Plan, fates: ReadonlyMap<string, Fate>, environment: Environment): Outcome[] {
  return plan.operations.map(({ op, key, id, before, after, changed }) => {
    const fate = fates.get(key) ?? { status: 'skipped' };
    const outcome: Outcome = { op, key, before, after, changed, ...fate, id: id ?? fate.id };
    if (fate.status === 'verified') return outcome;
    if (fate.reason) outcome.reason = fitForLedger(fate.reason, environment);
    if (fate.read) outcome.read = withoutSecrets(fate.read, environment);
    return outcome;
  });
}

function withoutSecrets(values: Values, environment: Environment): Values {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      environment.reveals(JSON.stringify(value)) ? '[secret]' : value,
    ]),
  );
}
