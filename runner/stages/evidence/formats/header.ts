import { InputError, type Mistake } from '../../../model/errors.ts';
import type { Spec } from '../../../model/spec.ts';

export type Doubt = Omit<Mistake, 'file'>;

/** One row of a file or a sheet. */
export interface Row {
  line: number;
  cells: string[];
  /** Cells that cannot be relied on, by position. They matter only in columns that the spec uses. */
  faults?: Map<number, Doubt>;
}

/** The names by which a spec may mean a column, under what their spellings have in common. */
export type Mentions = ReadonlyMap<string, ReadonlySet<string>>;

/** How far down a header is looked for. */
export const HEADER_SEARCH = 30;

const MEMBER = /\.\??([A-Za-z_]\w*)\b(?!\()|\[\??\s*(["'])(.+?)\2\s*\]/g;

function words(name: string): string[] {
  const plain = name.normalize('NFKD').replace(/(?<=[a-z])\p{M}+/giu, '');
  return plain.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [name.trim()];
}

export function fold(name: string): string {
  return words(name).join('');
}

export function mentionsOf(names: Iterable<string>): Mentions {
  const mentions = new Map<string, Set<string>>();
  for (const name of names) mentions.set(fold(name), (mentions.get(fold(name)) ?? new Set<string>()).add(name));
  return mentions;
}

/** Members of any variable, since steps and macros give a row names other than `row`. One too many does no harm. */
export function membersIn({ document: { steps = {}, records } }: Spec): string[] {
  const fields = Object.values(records.fields).flatMap((field) =>
    typeof field === 'string' ? field : [field.value, field.when],
  );
  const expressions = [...Object.values(steps), records.from, records.where, ...fields].join('\n');
  return [...expressions.matchAll(MEMBER)].map(([, member, , quoted]) => member ?? quoted ?? '');
}

export function filled({ cells }: Row): number {
  return cells.filter((cell) => cell.trim() !== '').length;
}

/** How much a row looks like the header: by the spec's names in it, and then by being more than a title. */
export function headerScore(row: Row, mentions: Mentions): number {
  const named = new Set(row.cells.map(fold).filter((name) => mentions.has(name))).size;
  return 2 * named + Number(filled(row) > 1);
}

export function findHeader(rows: readonly Row[], mentions: Mentions, line: number | undefined): Row | undefined {
  if (line !== undefined) return rows.find((row) => row.line === line);
  const scores = rows.slice(0, HEADER_SEARCH).map((row) => headerScore(row, mentions));
  return rows[scores.indexOf(Math.max(...scores))];
}

/** Each column's position, under the spec's own spellings or else in snake case. */
export function nameColumns(file: string, { cells, line }: Row, mentions: Mentions): Map<string, number> {
  const alike = new Map<string, number[]>();
  cells.forEach((title, index) => {
    const key = fold(title);
    if (key !== '' && !alike.get(key)?.push(index)) alike.set(key, [index]);
  });
  const columns = new Map<string, number>();
  for (const [key, indexes] of alike) {
    const names = mentions.get(key);
    if (!names) {
      for (const [nth, index] of indexes.entries()) {
        const name = [...words(cells[index] ?? ''), ...(nth ? [nth + 1] : [])].join('_');
        if (!nth || !mentions.has(fold(name))) columns.set(name, index);
      }
    }
    for (const name of names ?? []) {
      const exact = indexes.filter((index) => cells[index]?.trim() === name);
      const [index, rival] = exact.length > 0 ? exact : indexes;
      if (index !== undefined && rival !== undefined) {
        const message = `columns ${index + 1} and ${rival + 1} could both be \`${name}\``;
        throw new InputError({ file, line, message, fix: 'rename one of them' });
      }
      if (index !== undefined) columns.set(name, index);
    }
  }
  return columns;
}
