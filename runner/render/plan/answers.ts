import { shortId } from '../../model/layout.ts';
import { countOperations, type Plan } from '../../model/plan.ts';
import { bullets, type Part, sentences } from '../markdown.ts';
import { irreversible, untrusted } from './sections.ts';

/** How to say yes or no. */

export function secondConfirmation({ operations, approval }: Plan, hash: string): Part {
  const deletes = countOperations(operations).delete;
  if (deletes === 0) return undefined;
  return approval.forge === 'git'
    ? `\`writepath approve ${shortId(hash)}\` asks you to confirm the deletes; a merge by hand needs the trailer \`Confirm-Deletes: ${deletes}\`.`
    : `An approver must also comment \`/confirm-deletes ${deletes}\`.`;
}

export function warning(plan: Plan, hash: string): Part {
  const text = sentences(irreversible(plan), secondConfirmation(plan, hash), untrusted(plan));
  return text && `> [!WARNING]\n> ${text}`;
}

export function answers({ approval }: Plan, hash: string): string {
  if (approval.forge === 'git') {
    return bullets([
      `**Approve** with \`writepath approve ${shortId(hash)}\`.`,
      `**Reject** with \`writepath reject ${shortId(hash)}\`. These changes are then not proposed again.`,
    ]);
  }
  return bullets([
    '**Approve** by merging. An edit to this description or to the files voids the plan.',
    '**Reject** by closing. These changes are then not proposed again.',
    '**Leave some out** with the comment `/drop <key…>`. Write a key with spaces as a JSON string: `/drop "a b" c`.',
    '**Take in newer changes** with the comment `/replan`.',
  ]);
}
