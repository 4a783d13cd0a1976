import type { Colors } from 'picocolors/types.js';
import type { OutcomeStatus } from '../../model/entry.ts';
import type { OperationKind } from '../../model/spec.ts';
import type { Part } from '../markdown.ts';
import { inert, literal } from '../text.ts';

export type Hue = 'red' | 'green' | 'yellow' | 'cyan' | 'dim';

const MARKS: Record<OperationKind, [sign: string, hue: Hue]> = {
  delete: ['-', 'red'],
  append: ['>', 'cyan'],
  create: ['+', 'green'],
  update: ['~', 'yellow'],
};

export const STATUS_HUES: Record<OutcomeStatus, Hue> = {
  verified: 'green',
  mismatch: 'red',
  failed: 'red',
  unknown: 'red',
  skipped: 'yellow',
};

/** A key or a field's name. */
export function name(text: string): string {
  return inert(literal(text));
}

/** Such as `~ update ada@example.com`. */
export function operationLine({ op, key }: { op: OperationKind; key: string }, colors: Colors): string {
  const [sign, hue] = MARKS[op];
  return `${colors[hue](`${sign} ${op}`)} ${colors.bold(name(key))}`;
}

export function lines(parts: readonly Part[]): string {
  return parts.filter(Boolean).join('\n');
}

export function indented(text: string, depth = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(depth));
}
