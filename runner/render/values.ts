import type { Value, Values } from '../model/data.ts';
import { compareText } from '../model/order.ts';
import type { Operation, PlanField } from '../model/plan.ts';
import { valueAt } from '../model/record.ts';
import type { OperationKind } from '../model/spec.ts';
import { code, inert, literal, quoted, visible } from './text.ts';

/** What an operation does to each field, ready for any medium. Fixed for format 1. */

/** A value as text, or one of our words for a value that has none. `raw` is set for a string. */
export type Shown = { word: 'absent' | 'null' | 'empty' | 'sealed' } | { text: string; raw?: string };

export type FieldChange = { name: string; isText: boolean } & (
  | { kind: 'added' | 'removed' | 'kept' | 'context'; value: Shown }
  | { kind: 'changed'; before: Shown; after: Shown }
);

type Change = Pick<Operation, 'op' | 'before' | 'after' | 'changed' | 'context'>;

/** With sorted keys, so that a plan renders the same before and after its trip through canonical JSON. */
function json(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(json).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.keys(value).sort();
  return `{${members.map((name) => `${JSON.stringify(name)}: ${json(value[name] ?? null)}`).join(', ')}}`;
}

export function show(value: Value | undefined, field: Pick<PlanField, 'type' | 'sensitive'>): Shown {
  if (value === undefined) return { word: 'absent' };
  if (value === null) return { word: 'null' };
  if (value === '') return { word: 'empty' };
  if (typeof value !== 'string') return { text: visible(json(value)) };
  if (field.sensitive && value.startsWith('sealed:')) return { word: 'sealed' };
  return { text: field.type === 'json' ? quoted(value) : literal(value), raw: value };
}

/** Two values that differ, such as the number 10 and the string "10", must not look the same. */
export function contrast(before: Shown, after: Shown): [Shown, Shown] {
  if (!('text' in before && 'text' in after) || before.text !== after.text) return [before, after];
  const exact = ({ text, raw }: typeof before): Shown => ({ text: raw === undefined ? text : quoted(raw), raw });
  return before.raw === after.raw ? [before, after] : [exact(before), exact(after)];
}

/** Outcomes come without their plan's fields, so there the prefix alone marks a sealed value. */
export const UNDECLARED = { type: 'string', sensitive: true } as const;

const SIDE: Record<OperationKind, 'added' | 'removed' | 'both'> = {
  delete: 'removed',
  append: 'added',
  create: 'added',
  update: 'both',
};

export class Fields {
  readonly #declared: Map<string, PlanField & { rank: number }>;

  constructor(fields: readonly PlanField[]) {
    this.#declared = new Map(fields.map((field, rank) => [field.name, { ...field, rank }]));
  }

  /** In the spec's order. A name that the plan does not declare comes last, and is never hidden. */
  sorted(names: Iterable<string>): string[] {
    const rank = (name: string): number => this.#declared.get(name)?.rank ?? this.#declared.size;
    return [...names].sort((a, b) => rank(a) - rank(b) || compareText(a, b));
  }

  isKey(name: string): boolean {
    return this.#declared.get(name)?.key === true;
  }

  changes({ op, before, after, changed, context }: Change): FieldChange[] {
    const written = new Set(changed);
    const side = SIDE[op];
    const names = this.sorted(new Set([...Object.keys(before ?? {}), ...Object.keys(after ?? {})]));
    const managed = names.map((name): FieldChange => {
      const field = this.#declared.get(name) ?? { type: 'string' };
      const isText = field.type === 'text';
      const at = (values: Values | null): Shown => show(valueAt(values, name), field);
      if (side !== 'both') return { name, isText, kind: side, value: at(side === 'added' ? after : before) };
      if (!written.has(name)) return { name, isText, kind: 'kept', value: at(before) };
      const [old, wanted] = contrast(at(before), at(after));
      return { name, isText, kind: 'changed', before: old, after: wanted };
    });
    const contextual = this.sorted(Object.keys(context ?? {})).map((name): FieldChange => {
      const value = show(valueAt(context, name), this.#declared.get(name) ?? { type: 'string' });
      return { name, isText: false, kind: 'context', value };
    });
    return [...managed, ...contextual];
  }
}

export function rawOf(shown: Shown): string | undefined {
  return 'raw' in shown ? shown.raw : undefined;
}

export function inMarkdown(shown: Shown, limit?: number): string {
  return 'word' in shown ? `_${shown.word}_` : code(shown.text, limit);
}

export function inPlainText(shown: Shown): string {
  if ('word' in shown) return `(${shown.word})`;
  return inert(/^\((absent|null|empty|sealed)\)$/.test(shown.text) ? quoted(shown.text) : shown.text);
}
