import { diffArrays } from 'diff';
import { literalLine } from './text.ts';
import { type FieldChange, rawOf, type Shown } from './values.ts';
import { plural } from './words.ts';

/** Line diffs. Fixed for format 1, which is why package.json pins `diff` to one version. */

export interface Line {
  sign: '+' | '-' | ' ' | '…';
  text: string;
}

/** Past this many edits the text is shown as replaced whole. A time limit would make the result vary. */
const MOST_EDITS = 400;

function signed(sign: Line['sign'], lines: readonly string[]): Line[] {
  return lines.map((text) => ({ sign, text: literalLine(text) }));
}

/** A line break at the end starts no line of its own, unless the other text lacks one and so differs in it. */
export function linesOf(shown: Shown, other: Shown = shown): string[] {
  const text = rawOf(shown);
  const bothEnd = text?.endsWith('\n') && rawOf(other)?.endsWith('\n') !== false;
  return (bothEnd ? text?.slice(0, -1) : text)?.split('\n') ?? [];
}

/** Whether the field is a long text, or one with several lines, which no table cell shows well. */
export function needsLines(change: FieldChange): boolean {
  if (!change.isText) return false;
  const sides = change.kind === 'changed' ? [change.before, change.after] : [change.value];
  return sides.some((side) => /\n|^.{101}/s.test(rawOf(side) ?? ''));
}

export function diffOf(change: FieldChange): Line[] {
  if (change.kind !== 'changed') {
    const signs = { added: '+', removed: '-', kept: ' ', context: ' ' } as const;
    return signed(signs[change.kind], linesOf(change.value));
  }
  const [before, after] = [linesOf(change.before, change.after), linesOf(change.after, change.before)];
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [...signed('-', before), ...signed('+', after)];
  return parts.flatMap(({ added, removed, value }) => signed(added ? '+' : removed ? '-' : ' ', value));
}

/** Keeps this many unchanged lines around each change, and counts the others. */
export function folded(lines: readonly Line[], around: number): Line[] {
  const isNear = (index: number): boolean =>
    lines.slice(Math.max(0, index - around), index + around + 1).some(({ sign }) => sign !== ' ');
  const kept: Line[] = [];
  let hidden = 0;
  for (const [index, line] of lines.entries()) {
    if (isNear(index)) {
      kept.push(line);
      hidden = 0;
    } else {
      if (hidden++ > 0) kept.pop();
      kept.push({ sign: '…', text: plural(hidden, 'unchanged line') });
    }
  }
  return kept;
}

export function printed({ sign, text }: Line): string {
  return text ? `${sign} ${text}` : sign.trim();
}
