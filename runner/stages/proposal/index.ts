import type { LeftOut } from '../../model/plan.ts';
import type { Spec } from '../../model/spec.ts';
import { committed } from '../../model/summary.ts';
import { waitingComment } from '../../render/notices.ts';
import { type Account, stand } from '../audit/attend.ts';
import type { Ledger } from '../audit/ledger.ts';
import type { Recorder } from '../audit/recorder.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { Run } from '../run.ts';
import { Batch, type Offered } from './batch.ts';
import { unlessLeaking, whyUnfit } from './exposure.ts';
import { reconcile } from './reconcile.ts';
import { earlierAnswer } from './request-key.ts';
import { completeDraft } from './sign.ts';
import { type Instruction, tend } from './tend.ts';
import { sortIntoTiers } from './tiers.ts';
import type { Wish } from './wish.ts';

export interface Proposed {
  plans: Offered[];
  leftOut: LeftOut[];
  /** Newer changes that wait behind an open plan. */
  waiting: number;
}

export function nothingNew(plans: Offered[] = []): Proposed {
  return { plans, leftOut: [], waiting: 0 };
}

/** Tends the spec's standing plans and, given a wish, proposes what they do not cover. */
export async function propose(
  run: Run,
  recorder: Recorder,
  account: Account,
  spec: Spec,
  wish?: Wish,
  instruction?: Instruction,
): Promise<Proposed> {
  const unfit = await whyUnfit(run);
  if (unfit) {
    await stand(run, recorder, account, unfit);
    return nothingNew();
  }
  const standing = await tend(new Batch(run, recorder, account), spec, instruction);
  return wish ? proposeWish(new Batch(run, recorder, account), spec, wish, standing) : nothingNew(standing);
}

async function proposeWish(batch: Batch, spec: Spec, wish: Wish, standing: readonly Offered[]): Promise<Proposed> {
  const { run, recorder } = batch;
  const { ledger } = recorder;
  const { request } = wish;
  const planKey = recorder.signer.secretKey;
  const isRequest = request.origin !== 'evidence';

  // What should change?
  const memory = await ledger.memory();
  const { observation, changes } = await wish.survey(memory, planKey);
  const earlier = await earlierAnswer(ledger, request, observation.stamps, standing);
  if (earlier) return nothingNew(earlier);

  // What of that is new, and who must agree?
  const sorting = { spec, observation, memory, spent: committed(ledger.summary, observation.at), isRequest };
  const underWay = [...standing, ...(await beingApplied(ledger))];
  const { kept, superseded, rest } = reconcile(sorting, changes, underWay, planKey);
  const drafted = unlessLeaking(run.environment, request, sortIntoTiers(sorting, rest));
  const open = isRequest ? undefined : kept.find(isOpenForEvidence);
  const behind = open && drafted.drafts.find(({ tier }) => tier === 'confirm');

  // Record it in one push. A request that is refused replaces nothing.
  if (!(isRequest && drafted.refusal)) {
    for (const { offered, reason } of superseded) batch.end(offered.ref, 'superseded', reason, offered.pull);
  }
  for (const draft of drafted.drafts.filter((draft) => draft !== behind)) {
    await batch.propose(await completeDraft(run, spec, draft, request, observation.at, planKey));
  }
  wish.accompany?.(batch, drafted);
  batch.setRefusal(drafted.refusal);
  if (!isRequest) batch.setCorrections(drafted.leftOut.filter(({ cause }) => cause === 'corrected'));
  const made = await batch.commit();

  const waiting = behind?.operations.length ?? 0;
  if (waiting > 0 && open?.pull?.number !== undefined) {
    await run.forge.ensureComment(open.pull.number, { marker: 'waiting', body: waitingComment(waiting) });
  }
  return { plans: [...kept, ...made], leftOut: drafted.leftOut, waiting };
}

/** The evidence has one open plan at a time, and newer changes that need approval wait behind it. */
function isOpenForEvidence({ state, plan }: Offered): boolean {
  return state === 'pending' && plan.request.origin === 'evidence';
}

async function beingApplied(ledger: Ledger): Promise<Offered[]> {
  const ref = ledger.summary.claim?.plan;
  return ref ? [{ ref, plan: (await requirePlan(ledger, ref)).plan, state: 'approved', isNew: false }] : [];
}
