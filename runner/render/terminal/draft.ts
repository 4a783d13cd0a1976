import type { Colors } from 'picocolors/types.js';
import { countOperations, type Draft, type Operation, type PlanTier } from '../../model/plan.ts';
import { diffOf, folded, type Line, linesOf, needsLines, printed } from '../lines.ts';
import { blocks, type Part, sentences } from '../markdown.ts';
import { APART, CAUSES, irreversible, needsAttention, untrusted } from '../plan/sections.ts';
import { inert } from '../text.ts';
import { type FieldChange, Fields, inPlainText, rawOf, type Shown } from '../values.ts';
import { effect, plural } from '../words.ts';
import { type Hue, lines, name, operationLine } from './paint.ts';

const TIERS: Record<PlanTier, string> = {
  autonomous: 'runs without approval',
  notify: 'runs without approval, and people are told',
  confirm: 'needs approval',
};
const LINE_HUES: Record<Line['sign'], Hue> = { '+': 'green', '-': 'red', ' ': 'dim', '…': 'dim' };
const WIDEST_NAME = 24;

export function renderDraft(draft: Draft, colors: Colors): string {
  const { spec, target, window, operations, tier } = draft;
  const fields = new Fields(draft.fields);
  const width = draft.fields.reduce((most, field) => Math.min(WIDEST_NAME, Math.max(most, name(field.name).length)), 0);
  const risks = sentences(irreversible(draft), untrusted(draft));
  return blocks(
    lines([
      `${colors.bold(inert(spec.name))} → ${inert(target.address)} ${colors.dim(`as ${inert(target.actsAs)}`)}`,
      spec.description && colors.dim(inert(spec.description)),
      window && colors.dim(`From ${window.from} to ${window.to}`),
    ]),
    attention(operations, colors),
    operations.map((operation) => record(operation, fields.changes(operation), width, colors)).join('\n\n'),
    leftOut(draft, colors),
    operations.length === 0
      ? 'No changes.'
      : lines([
          `${colors.bold(effect(countOperations(operations)))}. Tier ${tier}: ${TIERS[tier]}.`,
          risks && colors.yellow(risks),
        ]),
  );
}

function attention(operations: readonly Operation[], colors: Colors): Part {
  const marked = operations.filter(needsAttention).map((operation) => {
    const why = sentences(operation.note && inert(operation.note), operation.apart && APART);
    return `  ${operationLine(operation, colors)}: ${why}`;
  });
  return marked.length > 0 && lines([colors.yellow('Look at these first'), ...marked]);
}

function leftOut({ leftOut: all }: Draft, colors: Colors): Part {
  const listed = all.map(({ key, cause, reason }) => `  ! ${name(key)} (${CAUSES[cause]}): ${inert(reason)}`);
  return all.length > 0 && lines([colors.yellow(`Left out: ${plural(all.length, 'record')}`), ...listed]);
}

function record(operation: Operation, changes: readonly FieldChange[], width: number, colors: Colors): string {
  const id =
    operation.id === undefined || operation.id === operation.key ? '' : colors.dim(` (id ${name(operation.id)})`);
  return lines([
    `  ${operationLine(operation, colors)}${id}`,
    ...changes.map((change) => field(change, width, colors)),
  ]);
}

function field(change: FieldChange, width: number, colors: Colors): string {
  const label = `      ${name(change.name).padEnd(width)}  `;
  if (!needsLines(change)) return valueLine(change, label, inPlainText, colors);
  const summary = (shown: Shown): string => {
    const raw = rawOf(shown);
    return raw === undefined ? inPlainText(shown) : `(${plural(linesOf(shown).length, 'line')})`;
  };
  const diff = change.kind === 'kept' ? [] : folded(diffOf(change), 3);
  return lines([
    valueLine(change, label, summary, colors),
    ...diff.map((line) => `        │ ${colors[LINE_HUES[line.sign]](inert(printed(line)))}`),
  ]);
}

function valueLine(change: FieldChange, label: string, print: (shown: Shown) => string, colors: Colors): string {
  switch (change.kind) {
    case 'changed':
      return `${label}${colors.red(print(change.before))} → ${colors.green(print(change.after))}`;
    case 'added':
      return label + colors.green(print(change.value));
    case 'removed':
      return label + colors.red(print(change.value));
    case 'kept':
      return colors.dim(label + print(change.value));
    case 'context':
      return colors.dim(`${label}${print(change.value)}  (context)`);
  }
}
