import type { Comment } from '../../model/forge.ts';
import type { Operation } from '../../model/plan.ts';
import { refuse } from '../../model/refusal.ts';
import type { Settings } from '../../model/settings.ts';
import { approverFor } from './approval.ts';
import { given } from './facts.ts';

/** What approvers have asked to be done with one open plan. */
export interface Orders {
  drop: string[];
  replan: boolean;
}

export function ordersIn(settings: Settings, comments: readonly Comment[]): Orders {
  const lines = comments
    .filter(({ author, edited }) => !edited && approverFor(settings, author))
    .map(({ body }) => body.trim().split(/\r?\n/, 1)[0] ?? '');
  const drop = lines.flatMap((line) =>
    /^\/drop\s/.test(line) ? (line.slice('/drop'.length).match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? []) : [],
  );
  return { drop: drop.map(unquoted), replan: lines.some((line) => line.trim() === '/replan') };
}

function unquoted(word: string): string {
  try {
    return word.startsWith('"') ? JSON.parse(word) : word;
  } catch {
    return word;
  }
}

/** The operations' keys that these words name. A key that ignores case is stored in lower case. */
export function keysNamed(
  operations: readonly Operation[],
  words: readonly string[],
): { keys: Set<string>; unknown: string[] } {
  const known = new Set(operations.map(({ key }) => key));
  const named = words.map((word) => [word, word.toLowerCase()].find((key) => known.has(key)));
  return {
    keys: new Set(named.filter((key) => key !== undefined)),
    unknown: words.filter((_, index) => named[index] === undefined),
  };
}

/** An approver's last word on a pull request that was closed. */
export function reasonForNo(settings: Settings, comments: readonly Comment[]): string {
  const last = comments.findLast(({ author, body }) => approverFor(settings, author) && !body.startsWith('/'));
  return last
    ? `${last.author.login} wrote: ${last.body.slice(0, 1000).toWellFormed()}`
    : 'it was closed without a merge';
}

/** An approver may say `/drop` and merge before the planner has acted on it, or the planner may ignore it. */
export const checkDropped = given(['signed', 'settings', 'arrival'], ({ signed: { plan }, settings, arrival }) => {
  const { drop } = ordersIn(settings, arrival?.merge?.comments ?? []);
  const keys = drop.length > 0 ? [...keysNamed(plan.operations, drop).keys] : [];
  return keys.length > 0
    ? refuse('dropped', `an approver dropped ${keys.length} of the plan's operations`, { keys })
    : undefined;
});
