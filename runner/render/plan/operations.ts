import type { Operation, Plan } from '../../model/plan.ts';
import { OPERATION_KINDS, type OperationKind } from '../../model/spec.ts';
import { diffOf, folded, needsLines, printed } from '../lines.ts';
import { blocks, fit, more, type Room, row, table } from '../markdown.ts';
import { clip, code, diffBlock, literal } from '../text.ts';
import { type FieldChange, Fields, inMarkdown, rawOf } from '../values.ts';
import { number, plural } from '../words.ts';

/** How much of the operations to show. */
export interface Detail {
  room: Record<OperationKind, Room>;
  /** For one record's fields, and for one text's lines. */
  inner: Room;
  /** The longest value. Without it nothing is cut or folded. */
  limit?: number;
}

const HEADINGS: Record<OperationKind, string> = {
  delete: 'Delete',
  append: 'Append',
  create: 'Create',
  update: 'Update',
};

/** With more columns than this, each record gets a table of its own. */
const WIDEST_GRID = 7;
const LINES_AROUND = 2;
export const IN_REVIEW = '; see review.md';

interface Described {
  operation: Operation;
  changes: FieldChange[];
}

export function operationSections(plan: Plan, detail: Detail): string[] {
  const fields = new Fields(plan.fields);
  return OPERATION_KINDS.flatMap((kind) => {
    const all = plan.operations.filter(({ op }) => op === kind);
    if (all.length === 0) return [];
    const room = detail.room[kind];
    const records = describe(all.slice(0, room.items), fields);
    const columns = columnsOf(records, fields);
    const shown = fit(records, room, (record) => (columns ? gridRow(record, columns, detail) : card(record, detail)));
    const body = columns
      ? table(['Record', ...columns.map((column) => label(column, detail))], shown)
      : shown.join('\n\n');
    const heading = `### ${HEADINGS[kind]} ${plural(all.length, 'record')}`;
    const counted = kind === 'update' && all.length > 5 && fieldCounts(all, fields);
    return [blocks(heading, counted, body, more(all, shown, IN_REVIEW))];
  });
}

/** Leaves out the key's field where it only says again, for every record, what the first column says. */
function describe(operations: readonly Operation[], fields: Fields): Described[] {
  const records = operations.map((operation) => ({ operation, changes: fields.changes(operation) }));
  const repeats = ({ operation, changes }: Described, name: string): boolean =>
    changes.some((change) => change.name === name && spells(change, operation.key));
  const name = records[0]?.changes.find((change) => fields.isKey(change.name))?.name;
  if (name === undefined || !records.every((record) => repeats(record, name))) return records;
  return records.map(({ operation, changes }) => ({
    operation,
    changes: changes.filter((change) => change.name !== name || change.kind === 'context'),
  }));
}

function spells(change: FieldChange, key: string): boolean {
  if (change.kind === 'changed' || change.kind === 'context') return false;
  return 'text' in change.value && (change.value.raw ?? change.value.text) === key;
}

/** Lets a reviewer see the one odd field among thousands of updates, so the rarest come first. */
function fieldCounts(updates: readonly Operation[], fields: Fields): string {
  const counts = new Map<string, number>();
  for (const { changed } of updates) for (const name of changed) counts.set(name, (counts.get(name) ?? 0) + 1);
  const count = (name: string): number => counts.get(name) ?? 0;
  const names = fields.sorted(counts.keys()).sort((a, b) => count(a) - count(b));
  const shown = fit(names, { items: 20, characters: 1000 }, (name) => `${code(name, 40)} in ${number(count(name))}`);
  const rest = names.length > shown.length ? `, and ${plural(names.length - shown.length, 'other field')}` : '';
  return `Changes ${shown.join(', ')}${rest}.`;
}

interface Column {
  name: string;
  context: boolean;
}

/** Undefined when the records do not suit one table. */
function columnsOf(records: readonly Described[], fields: Fields): Column[] | undefined {
  const [managed, context] = [new Set<string>(), new Set<string>()];
  for (const { changes } of records) {
    for (const { name, kind } of changes) (kind === 'context' ? context : managed).add(name);
    if (managed.size + context.size > WIDEST_GRID || changes.some(needsLines)) return undefined;
  }
  return [
    ...fields.sorted(managed).map((name) => ({ name, context: false })),
    ...fields.sorted(context).map((name) => ({ name, context: true })),
  ];
}

function label({ name, context }: Column, { limit }: Detail): string {
  return code(literal(name), limit && 40) + (context ? ' (context)' : '');
}

function recordName({ key, id }: Operation, { limit }: Detail): string {
  return code(literal(key), limit) + (id === undefined || id === key ? '' : ` (id ${code(literal(id), limit)})`);
}

function cell(change: FieldChange | undefined, { limit }: Detail): string {
  if (change?.kind !== 'changed') return inMarkdown(change?.value ?? { word: 'absent' }, limit);
  return `${inMarkdown(change.before, limit)} → **${inMarkdown(change.after, limit)}**`;
}

function gridRow({ operation, changes }: Described, columns: readonly Column[], detail: Detail): string {
  const under = ({ name, context }: Column): FieldChange | undefined =>
    changes.find((change) => change.name === name && (change.kind === 'context') === context);
  return row([recordName(operation, detail), ...columns.map((column) => cell(under(column), detail))]);
}

function card({ operation, changes }: Described, detail: Detail): string {
  // Where room may run out, it goes to what is written.
  const isWritten = ({ kind }: FieldChange): number => Number(kind !== 'kept' && kind !== 'context');
  const ordered = detail.limit ? changes.toSorted((a, b) => isWritten(b) - isWritten(a)) : changes;
  const [texts, short] = [ordered.filter(needsLines), ordered.filter((change) => !needsLines(change))];
  const rows = fit(short, detail.inner, (change) =>
    row([label({ name: change.name, context: change.kind === 'context' }, detail), cell(change, detail)]),
  );
  return blocks(
    `#### ${recordName(operation, detail)}`,
    table(['Field', 'Value'], rows),
    more(short, rows, IN_REVIEW),
    texts.map((change) => textBlock(change, detail)).join('\n\n'),
  );
}

function textBlock(change: FieldChange, detail: Detail): string {
  const { limit, inner } = detail;
  const name = label({ name: change.name, context: false }, detail);
  if (change.kind === 'kept' && limit) return `${name} is unchanged.`;
  const lines = limit && change.kind === 'changed' ? folded(diffOf(change), LINES_AROUND) : diffOf(change);
  const shown = fit(lines, inner, (line) => (limit ? clip(printed(line), 10 * limit) : printed(line)));
  // A diff has no lines for null or a sealed value, so the caption names them.
  const sides = change.kind === 'changed' ? [change.before, change.after] : [];
  const described = sides.map((side) => (rawOf(side) === undefined ? inMarkdown(side, limit) : 'text'));
  const caption = described.some((side) => side !== 'text') ? ` (${described.join(' → ')})` : '';
  return blocks(
    `${name}${change.kind === 'kept' ? ' (unchanged)' : caption}:`,
    diffBlock(shown),
    more(lines, shown, IN_REVIEW),
  );
}
