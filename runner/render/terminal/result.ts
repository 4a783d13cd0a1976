import type { Colors } from 'picocolors/types.js';
import { isOpen, type Outcome, type Result } from '../../model/entry.ts';
import { shortId } from '../../model/layout.ts';
import { type Tally, tallyOf } from '../../model/summary.ts';
import { fit, more } from '../markdown.ts';
import { describeField, worstFirst, writtenFields } from '../outcomes.ts';
import { describeAuthority, resultRemarks } from '../result.ts';
import { clip, inert } from '../text.ts';
import { inPlainText } from '../values.ts';
import { tallied } from '../words.ts';
import { indented, lines, name, operationLine, STATUS_HUES } from './paint.ts';

/** Every open outcome is listed, and this many of the others. */
const MOST_SETTLED = 50;
const LONGEST_VALUE = 200;

export function renderOutcome(outcome: Outcome, colors: Colors): string {
  const { status, reason } = outcome;
  const fields = writtenFields(outcome).map(
    (field) => `${name(field.name)}: ${describeField(field, (shown) => clip(inPlainText(shown), LONGEST_VALUE))}`,
  );
  return lines([
    `${colors[STATUS_HUES[status]](status.padEnd(8))}  ${operationLine(outcome, colors)}${reason ? `: ${inert(reason)}` : ''}`,
    ...fields.map((field) => `            ${isOpen(outcome) ? field : colors.dim(field)}`),
  ]);
}

function nextStep({ mismatch, unknown }: Tally, id: string): string {
  if (mismatch + unknown === 0) return 'put right what the reasons name, then propose again';
  const spec = mismatch > 0 ? " and at the spec's fields" : '';
  return `look at the open records in the target${spec}, then run \`writepath verify ${id}\``;
}

export function renderResult(result: Result, colors: Colors): string {
  const { plan, authority, outcomes } = result;
  const id = shortId(plan.id);
  const tally = tallyOf(outcomes);
  const open = outcomes.filter(isOpen).length;
  const hue = open > 0 ? 'red' : tally.skipped > 0 ? 'yellow' : 'green';
  const room = { items: open + MOST_SETTLED, characters: Number.POSITIVE_INFINITY };
  const shown = fit(worstFirst(outcomes), room, (outcome) => renderOutcome(outcome, colors));
  const body = lines([
    colors.dim(describeAuthority(authority, inert)),
    ...resultRemarks(result, inert),
    ...shown,
    more(outcomes, shown, `; see \`writepath show ${id}\``),
    open > 0 && `next: ${nextStep(tally, id)}`,
  ]);
  return lines([`${colors.bold(inert(plan.spec))}: plan ${id}: ${colors[hue](tallied(tally))}`, indented(body)]);
}
