import type { Colors } from 'picocolors/types.js';
import type { PullLink } from '../../model/entry.ts';
import { planBranch, planFolder, shortId } from '../../model/layout.ts';
import { type Counts, countOperations, type LeftOut } from '../../model/plan.ts';
import { inert } from '../../render/text.ts';
import { effect, plural } from '../../render/words.ts';
import { linkTo } from '../../stages/audit/announce.ts';
import type { Account } from '../../stages/audit/attend.ts';
import type { Offered } from '../../stages/proposal/batch.ts';
import type { Proposed } from '../../stages/proposal/index.ts';
import type { Report } from '../command.ts';
import { highest, problemsIn } from './problems.ts';
import { type AccountJson, accountJson, accountLines, exitOf } from './report.ts';

export interface TakenTurn {
  account: Account;
  proposed: Proposed;
}

interface OfferedJson {
  id: string;
  tier: string;
  state: Offered['state'];
  isNew: boolean;
  counts: Counts;
  folder: string;
  branch: string | undefined;
  pull: PullLink | undefined;
}

export interface ProposalJson {
  specs: (AccountJson & Omit<Proposed, 'plans'> & { plans: OfferedJson[] })[];
  warnings: string[];
}

const MOST_LISTED = 20;

export function reportProposals(
  taken: readonly TakenTurn[],
  warnings: string[],
  colors: Colors,
  onlyNew: boolean,
): Report<ProposalJson> {
  const specs = taken.map(({ account, proposed }) => ({
    ...accountJson(account),
    ...proposed,
    plans: proposed.plans.map(offeredJson),
  }));
  return {
    exit: highest(taken.map(({ account }) => exitOf(account, onlyNew))),
    json: { specs, warnings },
    text: () => [...taken.flatMap((turn) => describe(turn, colors)), ...warnings.map(inert)].join('\n'),
    problems: taken.flatMap(({ account }) => problemsIn(account.failure?.error, account.spec)),
  };
}

function offeredJson({ ref, plan: { tier, operations }, state, pull, isNew }: Offered): OfferedJson {
  const branch = tier === 'confirm' ? planBranch(ref) : undefined;
  return {
    id: ref.id,
    tier,
    state,
    isNew,
    counts: countOperations(operations),
    folder: planFolder(ref),
    branch,
    pull: linkTo(pull),
  };
}

function describe({ account, proposed: { plans, leftOut, waiting } }: TakenTurn, colors: Colors): string[] {
  const name = colors.bold(account.spec);
  const unlisted = leftOut.length - MOST_LISTED;
  const own = [
    ...plans.map(describePlan),
    ...(waiting > 0 ? [`${plural(waiting, 'newer change')} behind it`] : []),
    ...leftOut.slice(0, MOST_LISTED).map(describeLeftOut),
    ...(unlisted > 0 ? [`left out ${unlisted} more; \`writepath plan\` lists them`] : []),
  ].map((line) => `${name}: ${line}`);
  const lines = accountLines(account, colors, own);
  return lines.length > 0 || account.failure ? lines : [`${name}: nothing to propose`];
}

function describeLeftOut({ key, cause, reason }: LeftOut): string {
  return `${cause === 'cannot-undo' ? 'cannot fully undo' : 'left out'} ${inert(key)}: ${inert(reason)}`;
}

function describePlan({ ref, plan: { tier, operations }, state, pull, isNew }: Offered): string {
  const id = shortId(ref.id);
  const subject = `plan ${id} (${effect(countOperations(operations))})`;
  if (state === 'past') return `${subject} was made for this request before`;
  if (tier !== 'confirm') return `${subject} is queued as ${tier}, for \`writepath apply\``;
  if (state === 'approved') return `${subject} is approved, and waits for \`writepath apply\``;
  const how = pull?.url ? inert(pull.url) : `writepath approve ${id}`;
  return `${subject} ${isNew ? 'waits' : 'still waits'} for approval: ${how}`;
}
