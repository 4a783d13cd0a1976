import type { Authority, Result } from '../model/entry.ts';
import { shortId } from '../model/layout.ts';
import { tallyOf } from '../model/summary.ts';
import { blocks, bullets, link, type Part, UNBOUNDED } from './markdown.ts';
import { outcomeTable } from './outcomes.ts';
import { code } from './text.ts';
import { tallied, time } from './words.ts';

const RECOVERED = 'The run that claimed this plan left no result. A later run made this one by reading the target.';

export function describeAuthority({ tier, approver, approvedAt }: Authority, print: (text: string) => string): string {
  if (!approver) return `Ran without approval, in the tier ${tier}`;
  return `Approved by ${print(approver)}${approvedAt ? ` at ${time(approvedAt)}` : ''}`;
}

export function resultRemarks({ recovered, stopped }: Result, print: (text: string) => string): Part[] {
  return [recovered && RECOVERED, stopped && `Stopped early: ${print(stopped)}`];
}

/** The readable page beside a result on the ledger. */
export function renderResultPage(result: Result): string {
  const { plan, authority, claimedAt, outcomes } = result;
  const page = blocks(
    `# Result of plan ${shortId(plan.id)} for ${code(plan.spec)}`,
    `**${tallied(tallyOf(outcomes))}**`,
    bullets([
      describeAuthority(authority, code),
      authority.pull && link(`Pull request ${authority.pull.number}`, authority.pull.url),
      `Claimed at ${time(claimedAt)}`,
      `Settings and spec as of commit ${code(authority.policy)}`,
      ...resultRemarks(result, code),
    ]),
    outcomeTable(outcomes, UNBOUNDED),
  );
  return `${page}\n`;
}
