import { type Announced, isOpen, type Outcome, type Recheck, type Result } from '../../model/entry.ts';
import { type PlanRef, shortId } from '../../model/layout.ts';
import { openOutcomes } from '../../model/memory.ts';
import type { Settings } from '../../model/settings.ts';
import { findingNotice, resultNotice } from '../../render/notices.ts';
import { announced } from './announce.ts';
import type { Ledger } from './ledger.ts';

/** A result, its messages, and the closing of older findings on the records that it has now verified. */
export async function resultEvents(settings: Settings, ledger: Ledger, result: Result): Promise<Announced[]> {
  const { plan, authority, outcomes } = result;
  const isQuiet = authority.tier === 'autonomous';
  const events: Announced[] = [isQuiet ? result : announced(settings, result, resultNotice(result))];

  const open = outcomes.filter(isOpen);
  if (open.length > 0) {
    // An entry holds one notice, so the finding's goes with a recheck that closes nothing.
    const carrier: Recheck = { kind: 'recheck', plan, outcomes: [], stillOpen: open.length };
    events.push(announced(settings, carrier, findingNotice(plan, open, authority.pull), isQuiet ? 'all' : 'forge'));
  }

  const memory = await ledger.memory();
  const verified = new Set(outcomes.filter(({ status }) => status === 'verified').map(({ key }) => key));
  const dismissed = `plan ${shortId(plan.id)} has written and verified these records since`;
  for (const finding of ledger.summary.findings) {
    const overtaken = openOutcomes(memory, finding.plan.id).filter(({ key }) => verified.has(key));
    events.push(...(await closingEvents(settings, ledger, finding.plan, overtaken, dismissed)));
  }
  return events;
}

/** Closes some of a plan's open outcomes, and brings its issue up to date. */
export async function closingEvents(
  settings: Settings,
  ledger: Ledger,
  plan: PlanRef,
  outcomes: Outcome[],
  dismissed?: string,
): Promise<Announced[]> {
  if (outcomes.length === 0) return [];
  const closed = new Set(outcomes.map(({ key }) => key));
  const rest = openOutcomes(await ledger.memory(), plan.id).filter(({ key }) => !closed.has(key));
  const pull = ledger.summary.findings.find((finding) => finding.plan.id === plan.id)?.pull;
  const recheck: Recheck = { kind: 'recheck', plan, outcomes, stillOpen: rest.length, dismissed };
  return [announced(settings, recheck, findingNotice(plan, rest, pull), rest.length > 0 ? 'forge' : 'all')];
}
