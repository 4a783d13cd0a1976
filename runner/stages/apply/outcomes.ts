import type { Values } from '../../model/data.ts';
import type { Announced, Outcome, Recheck, Result } from '../../model/entry.ts';
import { isOpen } from '../../model/entry.ts';
import type { Environment } from '../../model/environment.ts';
import { type PlanRef, shortId } from '../../model/layout.ts';
import { type Memory, openOutcomes } from '../../model/memory.ts';
import type { Plan } from '../../model/plan.ts';
import type { Settings } from '../../model/settings.ts';
import type { Summary } from '../../model/summary.ts';
import { findingNotice, resultNotice } from '../../render/notices.ts';
import { announced } from '../audit/announce.ts';
import type { Fate } from './waves.ts';

const LONGEST_REASON = 500;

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

/** A result, its messages, and the closing of older findings on the records that it has now verified. */
export function resultEvents(settings: Settings, summary: Summary, memory: Memory, result: Result): Announced[] {
  const { plan, authority, outcomes } = result;
  const open = outcomes.filter(isOpen);
  const events: Announced[] = [
    authority.tier === 'autonomous' ? result : announced(settings, result, resultNotice(result)),
  ];
  if (open.length > 0) {
    const finding: Recheck = { kind: 'recheck', plan, outcomes: [], stillOpen: open.length };
    events.push(
      announced(
        settings,
        finding,
        findingNotice(plan, open, authority.pull),
        authority.tier === 'autonomous' ? 'all' : 'forge',
      ),
    );
  }
  const verified = new Set(outcomes.filter(({ status }) => status === 'verified').map(({ key }) => key));
  for (const finding of summary.findings) {
    const overtaken = openOutcomes(memory, finding.plan.id).filter(({ key }) => verified.has(key));
    const dismissed = `plan ${shortId(plan.id)} has written and verified these records since`;
    events.push(...closingEvents(settings, summary, memory, finding.plan, overtaken, dismissed));
  }
  return events;
}

/** Closes some of a plan's open outcomes, and brings its issue up to date. */
export function closingEvents(
  settings: Settings,
  { findings }: Summary,
  memory: Memory,
  plan: PlanRef,
  outcomes: Outcome[],
  dismissed?: string,
): Announced[] {
  if (outcomes.length === 0) return [];
  const closed = new Set(outcomes.map(({ key }) => key));
  const rest = openOutcomes(memory, plan.id).filter(({ key }) => !closed.has(key));
  const pull = findings.find((finding) => finding.plan.id === plan.id)?.pull;
  const recheck: Recheck = { kind: 'recheck', plan, outcomes, stillOpen: rest.length, dismissed };
  return [announced(settings, recheck, findingNotice(plan, rest, pull), rest.length > 0 ? 'forge' : 'all')];
}
