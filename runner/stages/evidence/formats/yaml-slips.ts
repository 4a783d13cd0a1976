import type { ScalarEvent } from 'js-yaml';
import type { Data } from '../../../model/data.ts';
import type { Doubt } from './header.ts';

export const QUOTE = 'put quotes around the value';

function follows(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** A value without quotes that is valid YAML, and is hardly what its author meant. `offset` is where its key starts. */
export function slipInValue(text: string, event: ScalarEvent, value: Data, offset: number): Doubt | undefined {
  const source = text.slice(event.valueStart, event.valueEnd);
  // As in `colour: #ff0000`, `room: 1 #2` or `note: ask in #sales`.
  const cutOff =
    source === ''
      ? follows(/[^:\n]{0,200}:[ \t]+#\S/y, text, offset)
      : follows(typeof value === 'string' ? /[ \t]+#\S/y : /[ \t]+#\d/y, text, event.valueEnd);
  if (cutOff) return { message: 'part of this value reads as a comment', fix: `${QUOTE}, or a space after the #` };
  if (/^[“„‘][^“”‘]*[”“’]$/.test(source)) {
    return {
      message: 'curly quotes are part of the value in YAML',
      fix: 'use straight quotes, in their place or around them',
    };
  }
  if (/\n *- /.test(source)) {
    return { message: 'a list item below is indented too far, and joins this value', fix: `line it up, or ${QUOTE}` };
  }
  return undefined;
}

/** In `{ name: Lovelace, Ada }` and `{ price: 1,5 }`, what follows the comma is a key without a value. */
export function slipInKey(text: string, { valueEnd }: ScalarEvent): Doubt | undefined {
  if (!follows(/["']?\s*[,}]/y, text, valueEnd)) return undefined;
  const fix = 'put quotes around a value that holds a comma, and a space after each colon';
  return { message: 'part of this map reads as a key without a value', fix };
}
