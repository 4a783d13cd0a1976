import { compareText } from '../../model/order.ts';
import { countOperations, type LeftOut, type Operation, type Plan } from '../../model/plan.ts';
import type { Trust } from '../../model/spec.ts';
import { blocks, bullets, fit, more, type Part, type Room, row, sentences, table } from '../markdown.ts';
import { code, literal } from '../text.ts';
import { duration, effect, plural, time } from '../words.ts';
import { IN_REVIEW } from './operations.ts';

/** The parts that the review and the description share. Without a `limit`, no text is cut. */

export function headline({ operations, target, tier }: Plan, limit?: number): string {
  const lead = tier === 'confirm' ? 'Merging writes' : 'Without approval, this writes';
  const where = `to ${code(target.address, limit)}, acting as ${code(target.actsAs, limit)}`;
  return `${lead} **${effect(countOperations(operations))}** ${where}.`;
}

/** What cannot be taken back, in words that suit Markdown and plain text alike. */
export function irreversible({ operations, reversible }: Pick<Plan, 'operations' | 'reversible'>): Part {
  const counts = countOperations(operations);
  const lasting = sentences(
    counts.delete > 0 && `${plural(counts.delete, 'delete')} cannot be fully undone.`,
    counts.append > 0 && !reversible && `${plural(counts.append, 'append')} cannot be taken back.`,
  );
  return lasting || undefined;
}

const SHAPED_BY: Record<Trust, string | undefined> = { machine: undefined, human: 'a person', agent: 'an agent' };

export function untrusted({ evidence }: Pick<Plan, 'evidence'>): Part {
  const authors = new Set(evidence.flatMap(({ trust }) => SHAPED_BY[trust] ?? []));
  return authors.size > 0 && `Untrusted input from ${[...authors].sort().join(' and ')} shaped these values.`;
}

export function proposersClaim({ request }: Plan, limit?: number): Part {
  const { by, reason, undoes } = request;
  const said = sentences(by && `asked by ${code(by, limit)}`, reason && `because ${code(reason, limit && 3 * limit)}`);
  return sentences(undoes && `It undoes plan ${code(undoes)}.`, said && `The proposer's claim, unchecked: ${said}.`);
}

export const APART = 'It changed under an earlier plan. If it changes again, it alone is skipped.';

export function needsAttention({ note, apart }: Operation): boolean {
  return note !== undefined || apart === true;
}

export function attention({ operations }: Plan, room: Room, limit?: number): Part {
  const marked = operations.filter(needsAttention);
  const rows = fit(marked, room, ({ op, key, note, apart }) =>
    row([code(literal(key), limit), op, sentences(note && code(note, limit && 2 * limit), apart && APART)]),
  );
  const body = table(['Record', 'Operation', 'Why'], rows);
  return marked.length > 0 && blocks('### Look at these first', body, more(marked, rows, IN_REVIEW));
}

export const CAUSES: Record<LeftOut['cause'], string> = {
  vetoed: 'vetoed',
  'not-allowed': 'not allowed',
  'rule-failed': 'a rule failed',
  ambiguous: 'ambiguous',
  'bad-row': 'bad row',
  corrected: 'corrected in the target',
  rejected: 'rejected before',
  waiting: 'waits behind another plan',
  'cannot-undo': 'cannot be undone',
};

export function leftOut({ leftOut: all }: Plan, room: Room, limit?: number): Part {
  const rows = fit(all, room, ({ key, cause, reason }) =>
    row([code(literal(key), limit), CAUSES[cause], code(reason, limit && 2 * limit)]),
  );
  const body = table(['Record', 'Cause', 'Reason'], rows);
  return all.length > 0 && blocks(`### Left out: ${plural(all.length, 'record')}`, body, more(all, rows, IN_REVIEW));
}

export function bindings({ target }: Plan, room: Room, limit?: number): Part {
  const bound = Object.entries(target.bound ?? {}).sort(([a], [b]) => compareText(a, b));
  const shown = fit(bound, room, ([name, value]) => `${code(name, limit)} = ${code(literal(value), limit)}`);
  return bound.length > 0 && sentences(`Bound settings: ${shown.join(', ')}.`, more(bound, shown, IN_REVIEW));
}

export function terms({ target, approval, tier, fields, window }: Plan): string {
  return bullets([
    'It allows these values on this target, once. It allows no other record, field or later run.',
    window && `It covers the days from ${window.from} to ${window.to}.`,
    'Each record is checked before the write and read back after it. One that has changed is not overwritten.',
    tier === 'confirm' && `The approval lapses ${duration(approval.maxAge)} after the merge.`,
    !target.checksPermission && "The acting identity's permission is not checked before the write.",
    fields.some(({ sensitive }) => sensitive) && 'A listed reader sees sealed values with `writepath show --reveal`.',
    fields.some(({ context }) => context) && "Context fields are the proposer's claim. They are never written.",
  ]);
}

export function deadline({ expiresAt, approval }: Plan): string {
  const reviews = approval.reviews > 0 ? `, after ${plural(approval.reviews, 'approving review')}` : '';
  return `Decide by **${time(expiresAt)}**${reviews}. Doing nothing writes nothing.`;
}
