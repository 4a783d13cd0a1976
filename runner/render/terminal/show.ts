import type { Colors } from 'picocolors/types.js';
import type { Entry } from '../../model/entry.ts';
import type { PlanStanding, PlanState } from '../../model/standing.ts';
import { tallyOf } from '../../model/summary.ts';
import { blocks } from '../markdown.ts';
import { worstFirst } from '../outcomes.ts';
import { describeAuthority } from '../result.ts';
import { inert } from '../text.ts';
import { effect, number, plural, tallied, time } from '../words.ts';
import { renderDraft } from './draft.ts';
import { type Hue, indented, lines } from './paint.ts';
import { renderOutcome } from './result.ts';

const HUES: Record<PlanState, Hue> = {
  pending: 'yellow',
  approved: 'cyan',
  applying: 'cyan',
  verified: 'green',
  partial: 'yellow',
  open: 'red',
  refused: 'red',
  rejected: 'dim',
  superseded: 'dim',
  expired: 'dim',
  cancelled: 'dim',
};

export function renderStanding(standing: PlanStanding, colors: Colors): string {
  const { ref, hash, plan, state, reason, pull, outcomes, entries } = standing;
  const { by, reason: why, key, undoes } = plan.request;
  const fact = (label: string, text: string | undefined): string | undefined =>
    text && `  ${colors.dim(label.padEnd(12))} ${inert(text)}`;
  const section = (title: string, items: string[]): string =>
    items.length === 0 ? '' : lines([colors.bold(title), indented(lines(items))]);
  return blocks(
    lines([
      `${colors.bold(`Plan ${ref.id}`)}: ${colors[HUES[state]](state)}`,
      fact('reason', reason),
      fact('pull request', pull?.url),
      fact('made', time(plan.createdAt)),
      fact('expires', state === 'pending' ? time(plan.expiresAt) : undefined),
      fact('undoes', undoes),
      fact('asked by', by && `${by} (the proposer's claim)`),
      fact('because', why && `${why} (the proposer's claim)`),
      fact('request key', key),
      fact('sha256', hash),
    ]),
    renderDraft(plan, colors),
    outcomes &&
      section(
        `Outcomes: ${tallied(tallyOf(outcomes))}`,
        worstFirst(outcomes).map((outcome) => renderOutcome(outcome, colors)),
      ),
    section(
      'Ledger',
      entries.map((entry) =>
        `${colors.dim(time(entry.at))}  ${entry.kind.padEnd(9)}  ${inert(detail(entry))}`.trimEnd(),
      ),
    ),
  );
}

function detail(entry: Entry): string {
  switch (entry.kind) {
    case 'proposal':
      return `${effect(entry.counts)}, tier ${entry.tier}`;
    case 'claim':
      return describeAuthority(entry.authority, inert);
    case 'result':
      return tallied(tallyOf(entry.outcomes)) + (entry.stopped ? `; stopped early: ${entry.stopped}` : '');
    case 'recheck':
      return `${number(entry.outcomes.length)} closed, ${number(entry.stillOpen)} still open${entry.dismissed ? `; dismissed: ${entry.dismissed}` : ''}`;
    case 'end':
      return `${entry.as}: ${entry.reason}`;
    case 'rejection':
      return plural(entry.operations.length, 'operation');
    case 'refusal':
      return entry.refusal ? `${entry.refusal.code}: ${entry.refusal.reason}` : 'cleared';
    default:
      return '';
  }
}
