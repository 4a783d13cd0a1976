import type { ASTNode } from '@marcbachmann/cel-js';
import { isMap } from '../data.ts';
import { ValueError } from '../errors.ts';
import { nearest } from '../suggest.ts';
import { kindOf } from '../values/spelling.ts';
import { isNumeric } from './arithmetic.ts';
import { mapKey } from './operators.ts';

export type Access = Extract<ASTNode, { op: '.' | '.?' | '[]' | '[?]' }>;

const MOST_KEYS_TO_SEARCH = 200;

/** A map's own key or a list's element, and never anything that JavaScript adds to them. */
export function member(owner: unknown, key: unknown): unknown {
  if (isMap(owner)) {
    const name = typeof key === 'string' ? key : mapKey(key);
    return Object.hasOwn(owner, name) ? owner[name] : undefined;
  }
  return Array.isArray(owner) && isNumeric(key) ? owner[Number(key)] : undefined;
}

function sourceOf({ input, start, end }: ASTNode): string {
  return input.slice(start, end).replace(/\s+/g, ' ');
}

/** Names what the spec wrote, and not the key's value: that may be sensitive. */
export function missing({ args: [left, right] }: Access, owner: unknown): ValueError {
  const name = typeof right === 'string' ? right : right.op === 'value' ? String(right.args) : undefined;
  const what = name === undefined ? `entry for \`${sourceOf(right as ASTNode)}\`` : `\`${name}\``;
  if (Array.isArray(owner)) {
    return new ValueError(`the list \`${sourceOf(left)}\` has no ${what}`, 'test its size, or write [?0]');
  }
  if (!isMap(owner)) {
    const fix = owner === null ? 'test for null first, or write .? in place of the dot' : 'correct the expression';
    return new ValueError(`\`${sourceOf(left)}\` is ${kindOf(owner)}, so it has no ${what}`, fix);
  }
  const meant = name && nearest(name, Object.keys(owner).slice(0, MOST_KEYS_TO_SEARCH));
  return new ValueError(
    `\`${sourceOf(left)}\` has no ${what}`,
    meant ? `did you mean \`${meant}\`?` : 'correct the name; where it may be absent, write .?name or [?key]',
  );
}
