import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Colors } from 'picocolors/types.js';
import { specAt, specTextAt } from '../../config/committed.ts';
import { parseSpec } from '../../config/spec.ts';
import { readSpec, readText } from '../../config/work-tree.ts';
import { InputError } from '../../model/errors.ts';
import { planBranch, planFolder, shortId } from '../../model/layout.ts';
import { countOperations } from '../../model/plan.ts';
import type { Spec } from '../../model/spec.ts';
import { inert } from '../../render/text.ts';
import { effect, plural } from '../../render/words.ts';
import { linkTo } from '../../stages/audit/announce.ts';
import { Account, attend } from '../../stages/audit/attend.ts';
import { updateDashboard } from '../../stages/audit/dashboard.ts';
import type { Offered } from '../../stages/proposal/batch.ts';
import { type Proposed, propose, type Wish } from '../../stages/proposal/index.ts';
import type { Instruction } from '../../stages/proposal/tend.ts';
import type { Run } from '../../stages/run.ts';
import type { Report } from '../command.ts';
import { signerFor } from './connect.ts';
import { highest, problemsIn } from './problems.ts';
import { accountJson, accountLines, exitOf } from './report.ts';

/** One spec's turn in a run of the planner. */
export interface Turn {
  spec: string;
  isRequest?: boolean;
  /** Undefined only tends the plans that stand. */
  wish(spec: Spec, planKey: string): Wish | undefined;
  instruction?: Instruction;
}

export interface OfferedJson {
  id: string;
  tier: string;
  state: Offered['state'];
  isNew: boolean;
  counts: ReturnType<typeof countOperations>;
  folder: string;
  branch: string | undefined;
  pull: ReturnType<typeof linkTo>;
}

export interface ProposalJson {
  specs: ({ spec: string; plans: OfferedJson[]; refusals: Account['refusals'] } & Omit<Proposed, 'plans'>)[];
  warnings: string[];
}

const MOST_LISTED = 20;

/** Runs the planner for each turn. One spec's trouble never stops another. */
export async function takeTurns(
  run: Run,
  turns: readonly Turn[],
  colors: Colors,
  onlyNew = false,
): Promise<Report<ProposalJson>> {
  const signer = signerFor(run, 'plan');
  const done: { account: Account; proposed: Proposed }[] = [];
  for (const { spec: name, isRequest, wish, instruction } of turns) {
    const entry = {
      account: new Account(name, isRequest),
      proposed: { plans: [], leftOut: [], waiting: 0 } as Proposed,
    };
    done.push(entry);
    try {
      await checkWorkTree(run, name);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      entry.account.failure = { error, isNew: true };
      continue;
    }
    await attend(run, signer, entry.account, async (recorder) => {
      const spec = await specAt(run.remote.repository, run.remote.tips.main, name);
      if (!spec) throw notPushed(name);
      entry.proposed = await propose(run, recorder, entry.account, spec, wish(spec, signer.secretKey), instruction);
    });
  }
  const accounts = done.map(({ account }) => account);
  const warnings = await updateDashboard(
    run,
    'plan',
    accounts,
    turns.map(({ spec }) => spec),
  );
  const specs = done.map(({ account, proposed }) => ({
    ...accountJson(account),
    spec: account.spec,
    refusals: account.refusals,
    ...proposed,
    plans: proposed.plans.map(offeredJson),
  }));
  return {
    exit: highest(accounts.map((account) => exitOf(account, onlyNew))),
    json: { specs, warnings },
    text: () =>
      [...done.flatMap(({ account, proposed }) => describe(account, proposed, colors)), ...warnings.map(inert)].join(
        '\n',
      ),
    problems: accounts.flatMap(({ failure, spec }) => problemsIn(failure?.error, spec)),
  };
}

/** Who asked and why, in the caller's own words. */
export interface Asked {
  by?: string;
  reason?: string;
}

export function askedBy({ by, reason }: Asked): Asked {
  const brief = (text: string | undefined, most: number): string | undefined =>
    text?.slice(0, most).toWellFormed() || undefined;
  return { by: brief(by, 200), reason: brief(reason, 2000) };
}

function notPushed(name: string): InputError {
  return new InputError({
    message: `the default branch of origin has no specs/${name}.yaml`,
    fix: 'commit and push the spec first',
  });
}

/** A plan goes by the default branch's spec. Where the work tree has another, the person would get a surprise. */
async function checkWorkTree({ remote, root }: Run, name: string): Promise<void> {
  const committed = await specTextAt(remote.repository, remote.tips.main, name);
  if (!committed) throw notPushed(name);
  const { file, text } = committed;
  if (
    existsSync(join(root, file)) &&
    (readText(root, file) === text || readSpec(root, file).digest === parseSpec(file, text).digest)
  )
    return;
  throw new InputError({
    file,
    message: "this spec differs from the one on origin's default branch",
    fix: 'push your change or pull theirs, then propose again',
  });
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

function describe(account: Account, { plans, leftOut, waiting }: Proposed, colors: Colors): string[] {
  const name = colors.bold(account.spec);
  const own = [
    ...plans.map(
      (offered) =>
        `${name}: plan ${shortId(offered.ref.id)} (${effect(countOperations(offered.plan.operations))}) ${whereItStands(offered)}`,
    ),
    ...(waiting > 0 ? [`${name}: ${plural(waiting, 'newer change')} behind it`] : []),
    ...leftOut
      .slice(0, MOST_LISTED)
      .map(
        ({ key, cause, reason }) =>
          `${name}: ${cause === 'cannot-undo' ? 'cannot fully undo' : 'left out'} ${inert(key)}: ${inert(reason)}`,
      ),
    ...(leftOut.length > MOST_LISTED
      ? [`${name}: left out ${leftOut.length - MOST_LISTED} more; \`writepath plan\` lists them`]
      : []),
  ];
  const lines = accountLines(account, colors, own);
  return lines.length > 0 || account.failure ? lines : [`${name}: nothing to propose`];
}

function whereItStands({ ref, plan, state, pull, isNew }: Offered): string {
  if (state === 'past') return 'was made for this request before';
  if (state === 'approved')
    return plan.tier === 'confirm'
      ? 'is approved, and waits for `writepath apply`'
      : `is queued as ${plan.tier}, for \`writepath apply\``;
  return `${isNew ? 'waits' : 'still waits'} for approval: ${pull?.url ? inert(pull.url) : `writepath approve ${shortId(ref.id)}`}`;
}
