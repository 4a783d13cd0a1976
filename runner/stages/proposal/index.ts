import { canonical } from '../../model/canonical.ts';
import type { Announced } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import type { Memory } from '../../model/memory.ts';
import type { LeftOut, PlanRequest } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { committed, type Summary } from '../../model/summary.ts';
import { correctionsNotice, waitingComment } from '../../render/notices.ts';
import { announced } from '../audit/announce.ts';
import { type Account, cleaned, stand } from '../audit/attend.ts';
import type { Recorder } from '../audit/recorder.ts';
import { refusalEvents } from '../audit/refusals.ts';
import { requirePlan } from '../audit/stored-plan.ts';
import type { Run } from '../run.ts';
import { Batch, type Offered } from './batch.ts';
import { reconcile } from './reconcile.ts';
import { completeDraft } from './sign.ts';
import type { Survey } from './survey.ts';
import { type Instruction, tend } from './tend.ts';
import { type Drafted, sortIntoTiers } from './tiers.ts';

/** Something to plan: the evidence as it stands, an input, or an undo. */
export interface Wish {
  request: PlanRequest;
  survey(memory: Memory): Promise<Survey>;
  /** Adds entries that belong with the new plans. */
  accompany?(batch: Batch, drafted: Drafted): void;
}

export interface Proposed {
  plans: Offered[];
  leftOut: LeftOut[];
  /** Newer changes that wait behind an open plan. */
  waiting: number;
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
    return { plans: [], leftOut: [], waiting: 0 };
  }
  const standing = await tend(run, recorder, account, spec, instruction);
  if (!wish) return { plans: standing, leftOut: [], waiting: 0 };

  const { summary } = recorder.ledger;
  const planKey = recorder.signer.secretKey;
  const memory = await recorder.ledger.memory();
  const { observation, changes } = await wish.survey(memory);
  const earlier = await earlierAnswer(recorder, memory, wish.request, observation.stamps, standing);
  if (earlier) return { plans: earlier, leftOut: [], waiting: 0 };

  const isRequest = wish.request.origin !== 'evidence';
  const sorting = { spec, observation, memory, spent: committed(summary, observation.at), isRequest };
  const { kept, superseded, rest } = reconcile(
    sorting,
    changes,
    [...standing, ...(await beingApplied(recorder))],
    planKey,
  );
  const drafted = guarded(run, wish.request, sortIntoTiers(sorting, rest));
  const open = isRequest
    ? undefined
    : kept.find(({ state, plan }) => state === 'pending' && plan.request.origin === 'evidence');
  const behind = open && drafted.drafts.find(({ tier }) => tier === 'confirm');
  const drafts = drafted.drafts.filter((draft) => draft !== behind);

  const batch = new Batch(run, recorder, account);
  // A request that is refused replaces nothing.
  for (const { offered, reason } of isRequest && drafted.refusal ? [] : superseded)
    batch.end(offered.ref, 'superseded', reason, offered.pull);
  for (const draft of drafts)
    await batch.propose(await completeDraft(run, spec, draft, wish.request, observation.at, planKey));
  wish.accompany?.(batch, drafted);
  const refusals = refusalEvents(run.settings, recorder, drafted.refusal ? cleaned(run, drafted.refusal) : null);
  batch.events.push(...refusals, ...(isRequest ? [] : correctionEvents(run, spec, summary, drafted.leftOut)));
  const made = await batch.commit();
  if (drafted.refusal) account.refused(drafted.refusal, refusals.length > 0);

  const waiting = behind?.operations.length ?? 0;
  if (waiting > 0 && open?.pull?.number !== undefined) {
    await run.forge.ensureComment(open.pull.number, { marker: 'waiting', body: waitingComment(waiting) });
  }
  return { plans: [...kept, ...made], leftOut: drafted.leftOut, waiting };
}

/** Why no plan should go to this repository at all. */
async function whyUnfit({ forge, settings }: Run): Promise<Refusal | undefined> {
  const { isPublic, untrustworthy } = await forge.hosting();
  if (untrustworthy) return refuse('untrusted-forge', untrustworthy, { final: false });
  return isPublic && !settings.public
    ? refuse('public-repository', 'anyone could read the values of a plan in this public repository')
    : undefined;
}

async function beingApplied({ ledger }: Recorder): Promise<Offered[]> {
  const ref = ledger.summary.claim?.plan;
  return ref ? [{ ref, plan: (await requirePlan(ledger, ref)).plan, state: 'approved', isNew: false }] : [];
}

/** The plans that an earlier request with this key made. */
async function earlierAnswer(
  { ledger }: Recorder,
  memory: Memory,
  { key }: PlanRequest,
  stamps: Survey['observation']['stamps'],
  standing: readonly Offered[],
): Promise<Offered[] | undefined> {
  const refs = key === undefined ? undefined : memory.requests.get(key);
  if (!refs) return undefined;
  const inputs = (all: typeof stamps): string =>
    canonical(all.filter(({ type }) => type === 'input').map(({ digest }) => digest));
  const plans: Offered[] = [];
  for (const ref of refs) {
    const { plan } = await requirePlan(ledger, ref);
    if (inputs(plan.evidence) !== inputs(stamps)) {
      throw new InputError({
        message: 'this request key was used before, with other input',
        fix: 'use a new request key for a new request',
      });
    }
    plans.push(standing.find((offered) => offered.ref.id === ref.id) ?? { ref, plan, state: 'past', isNew: false });
  }
  return plans;
}

/** Git keeps everything for ever, so a credential that a source or the target gave back must not get in. */
function guarded({ environment }: Run, request: PlanRequest, drafted: Drafted): Drafted {
  if (
    !environment.reveals(JSON.stringify([request, drafted.drafts.map(({ operations }) => operations), drafted.leftOut]))
  )
    return drafted;
  const refusal: Refusal = refuse('secret-in-plan', "a value in the plan holds one of this job's credentials");
  return { drafts: [], leftOut: [], refusal };
}

function correctionEvents({ settings }: Run, spec: Spec, summary: Summary, leftOut: readonly LeftOut[]): Announced[] {
  const corrected = leftOut.filter(({ cause }) => cause === 'corrected');
  const event = {
    kind: 'corrections',
    count: corrected.length,
    keys: corrected.slice(0, 50).map(({ key }) => key),
  } as const;
  const { count = 0, keys = [] } = summary.corrections ?? {};
  if (count === event.count && canonical(keys) === canonical(event.keys)) return [];
  return [announced(settings, event, correctionsNotice(spec.name, corrected), count < event.count ? 'all' : 'forge')];
}
