import { type Entry, isOpen, type Outcome } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import { LEDGER_BRANCHES, ledgerBranch, type PlanRef, planAt, planFolder } from '../../model/layout.ts';
import { SPEC_NAME } from '../../model/spec.ts';
import type { PlanStanding, SpecStanding } from '../../model/standing.ts';
import { closedAs } from '../../model/summary.ts';
import { reasonForNo } from '../gate/orders.ts';
import type { Remote, Run } from '../run.ts';
import { linkTo } from './announce.ts';
import type { Ledger } from './ledger.ts';
import { requirePlan } from './stored-plan.ts';

/** The specs that have a ledger. */
export function ledgerNames({ tips }: Remote): string[] {
  const names = [...tips.branches.keys()].filter((branch) => branch.startsWith(LEDGER_BRANCHES));
  return names.map((branch) => branch.slice(LEDGER_BRANCHES.length)).filter((name) => SPEC_NAME.test(name));
}

/** Finds a plan by any unique prefix of its id, or by its branch's name. */
export async function resolvePlan(remote: Remote, name: string): Promise<PlanRef> {
  const prefix = name.slice(name.lastIndexOf('/') + 1).toLowerCase();
  const found = new Map<string, PlanRef>();
  const commits = ledgerNames(remote).map((spec) => remote.tips.branches.get(ledgerBranch(spec)));
  for (const commit of [...commits, remote.tips.main]) {
    if (commit === undefined || prefix === '' || (commit === remote.tips.main && found.size > 0)) continue;
    for (const { path } of await remote.repository.list(commit, 'plans')) {
      const ref = path.includes(prefix) ? planAt(path) : undefined;
      if (ref?.id.startsWith(prefix)) found.set(planFolder(ref), ref);
    }
  }
  const [ref, other] = found.values();
  if (ref && !other) return ref;
  throw new InputError(
    ref
      ? { message: `${found.size} plans start with ${prefix}`, fix: 'give more digits of the id' }
      : { message: `there is no plan ${name}`, fix: '`writepath status` and `writepath log` list the plans' },
  );
}

export async function isOnMain({ repository, tips }: Remote, ref: PlanRef): Promise<boolean> {
  return (await repository.objectId(tips.main, planFolder(ref))) !== undefined;
}

export async function specStanding(
  { remote, forge }: Run,
  { spec, summary }: Ledger,
  gone: boolean,
): Promise<SpecStanding> {
  const waiting: SpecStanding['waiting'] = {};
  for (const { id } of summary.merged) waiting[id] = { state: 'approved' };
  for (const { plan, tier } of summary.pending) {
    const isApproved = tier !== 'confirm' || (await isOnMain(remote, plan));
    waiting[plan.id] = {
      state: isApproved ? 'approved' : 'pending',
      pull: tier === 'confirm' ? linkTo(await forge.findPull(plan)) : undefined,
    };
  }
  return { spec, gone, summary, waiting };
}

/** A result's outcomes, with later rechecks taken in, and whether any of them is still open. */
function outcomesIn(entries: readonly Entry[]): { outcomes: Outcome[]; isOpen: boolean } | undefined {
  const last = entries.findLastIndex(({ kind }) => kind === 'result');
  const result = entries[last];
  if (result?.kind !== 'result') return undefined;
  const closed = new Map(
    entries
      .slice(last)
      .flatMap((entry) =>
        entry.kind === 'recheck' ? entry.outcomes.map((outcome) => [outcome.key, outcome] as const) : [],
      ),
  );
  return {
    outcomes: result.outcomes.map((outcome) => closed.get(outcome.key) ?? outcome),
    isOpen: result.outcomes.some((outcome) => isOpen(outcome) && !closed.has(outcome.key)),
  };
}

/** Where one plan stands, by its ledger entries, the default branch and its pull request. */
export async function planStanding(run: Run, ledger: Ledger, ref: PlanRef): Promise<PlanStanding> {
  const { plan, hash } = await requirePlan(ledger, ref);
  const checked = await ledger.check((await ledger.filesAbout(ref, plan.ledger)) ?? []);
  const entries = checked.flatMap(({ entry }) => entry ?? []).sort((a, b) => a.at.localeCompare(b.at));
  const claim = entries.find((entry) => entry.kind === 'claim');
  const pull = plan.tier === 'confirm' && !claim ? await run.forge.findPull(ref) : undefined;
  const known = { ref, hash, plan, entries, pull: claim?.authority.pull ?? linkTo(pull) };

  const written = outcomesIn(entries);
  const stopped = entries.findLast((entry) => entry.kind === 'result')?.stopped;
  if (written)
    return {
      ...known,
      state: written.isOpen ? 'open' : closedAs(written.outcomes),
      outcomes: written.outcomes,
      reason: stopped,
    };
  if (claim) return { ...known, state: 'applying' };
  const end = entries.find((entry) => entry.kind === 'end');
  if (end) return { ...known, state: end.as, reason: end.reason };
  if (plan.tier !== 'confirm' || (await isOnMain(run.remote, ref))) {
    return {
      ...known,
      state: 'approved',
      reason: ledger.summary.refusals.find((refusal) => refusal.plan?.id === ref.id)?.reason,
    };
  }
  if (pull?.state !== 'closed') return { ...known, state: 'pending' };
  return {
    ...known,
    state: 'rejected',
    reason: reasonForNo(run.settings, pull.number === undefined ? [] : await run.forge.comments(pull.number)),
  };
}
