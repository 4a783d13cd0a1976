import { isOpen, type Outcome } from '../model/entry.ts';
import { valueAt } from '../model/record.ts';
import { blocks, fit, more, type Room, row, table } from './markdown.ts';
import { code, literal } from './text.ts';
import { contrast, inMarkdown, type Shown, show, UNDECLARED } from './values.ts';

/** What became of operations, field by field. */

export interface WrittenField {
  name: string;
  before?: Shown;
  after?: Shown;
  /** What the readback found, where it is not the planned value. */
  read?: Shown;
}

export function writtenFields({ before, after, changed, read, status }: Outcome): WrittenField[] {
  const names =
    before && after ? [...new Set([...changed, ...Object.keys(read ?? {})])] : Object.keys(after ?? before ?? {});
  return names.map((name) => {
    const [old, planned, found] = [before, after, read].map((values) => valueAt(values, name));
    const field: WrittenField = { name };
    if (before && (!after || changed.includes(name))) field.before = show(old, UNDECLARED);
    if (after) field.after = show(planned, UNDECLARED);
    if (status === 'verified' || found === undefined || JSON.stringify(found) === JSON.stringify(planned)) return field;
    field.read = show(found, UNDECLARED);
    if (field.after) [field.after, field.read] = contrast(field.after, field.read);
    return field;
  });
}

/** Such as `seats: 10 → 20, read back 10`. */
export function describeField({ before, after, read }: WrittenField, print: (shown: Shown) => string): string {
  const planned = [before, after].flatMap((side) => (side ? [print(side)] : [])).join(' → ');
  return read ? `${planned}, read back ${print(read)}` : planned;
}

/** Open outcomes first, then skipped ones, since a bounded list must not lose them. */
export function worstFirst(outcomes: readonly Outcome[]): Outcome[] {
  const rank = (outcome: Outcome): number => (isOpen(outcome) ? 0 : outcome.status === 'skipped' ? 1 : 2);
  return outcomes.toSorted((a, b) => rank(a) - rank(b));
}

export function outcomeTable(outcomes: readonly Outcome[], room: Room, limit?: number): string {
  const hasReasons = outcomes.some(({ reason }) => reason);
  const rows = fit(worstFirst(outcomes), room, (outcome) => {
    const { status, op, key, reason } = outcome;
    const fields = writtenFields(outcome).toSorted((a, b) => Number(!a.read) - Number(!b.read));
    const values = fit(
      fields,
      { ...room, characters: room.characters / 5 },
      (field) => `${code(literal(field.name), limit)}: ${describeField(field, (shown) => inMarkdown(shown, limit))}`,
    );
    return row([
      isOpen(outcome) ? `**${status}**` : status,
      op,
      code(literal(key), limit),
      [...values, more(fields, values)].filter(Boolean).join('<br>'),
      ...(hasReasons ? [reason ? code(reason, limit && 3 * limit) : ''] : []),
    ]);
  });
  const header = ['Outcome', 'Operation', 'Record', 'Values', ...(hasReasons ? ['Reason'] : [])];
  return blocks(table(header, rows), more(outcomes, rows));
}
