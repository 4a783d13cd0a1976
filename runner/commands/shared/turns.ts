import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Colors } from 'picocolors/types.js';
import { specAt, specTextAt } from '../../config/committed.ts';
import { parseSpec } from '../../config/spec.ts';
import { readText } from '../../config/work-tree.ts';
import { InputError } from '../../model/errors.ts';
import type { Spec } from '../../model/spec.ts';
import { Account, attend } from '../../stages/audit/attend.ts';
import { updateDashboard } from '../../stages/audit/dashboard.ts';
import type { Signer } from '../../stages/audit/recorder.ts';
import { nothingNew, propose } from '../../stages/proposal/index.ts';
import type { Instruction } from '../../stages/proposal/tend.ts';
import type { Wish } from '../../stages/proposal/wish.ts';
import type { Run } from '../../stages/run.ts';
import type { Report } from '../command.ts';
import { signerFor } from './keys.ts';
import { type ProposalJson, reportProposals, type TakenTurn } from './proposal-report.ts';

/** One spec's turn in a run of the planner. */
export interface Turn {
  spec: string;
  isRequest?: boolean;
  /** Undefined only tends the plans that stand. */
  wish(spec: Spec): Wish | undefined;
  instruction?: Instruction;
}

/** Runs the planner for each turn. One spec's trouble never stops another. */
export async function takeTurns(
  run: Run,
  turns: readonly Turn[],
  colors: Colors,
  onlyNew = false,
): Promise<Report<ProposalJson>> {
  const signer = signerFor(run, 'plan');
  const taken: TakenTurn[] = [];
  for (const turn of turns) taken.push(await takeTurn(run, signer, turn));
  const accounts = taken.map(({ account }) => account);
  const names = turns.map(({ spec }) => spec);
  return reportProposals(taken, await updateDashboard(run, 'plan', accounts, names), colors, onlyNew);
}

async function takeTurn(run: Run, signer: Signer, turn: Turn): Promise<TakenTurn> {
  const account = new Account(turn.spec, turn.isRequest);
  let proposed = nothingNew();
  try {
    await checkWorkTree(run, turn.spec);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    account.failure = { error, isNew: true };
    return { account, proposed };
  }
  await attend(run, signer, account, async (recorder) => {
    const spec = await specAt(run.remote.repository, run.remote.tips.main, turn.spec);
    if (!spec) throw notPushed(turn.spec);
    proposed = await propose(run, recorder, account, spec, turn.wish(spec), turn.instruction);
  });
  return { account, proposed };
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
  const local = existsSync(join(root, file)) ? readText(root, file) : undefined;
  if (local === text) return;
  if (local !== undefined && parseSpec(file, local).digest === parseSpec(file, text).digest) return;
  throw new InputError({
    file,
    message: "this spec differs from the one on origin's default branch",
    fix: 'push your change or pull theirs, then propose again',
  });
}
