import type { Authority } from '../../model/entry.ts';
import { planFolder } from '../../model/layout.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { spentInLastDay } from '../../model/summary.ts';
import { linkTo } from '../audit/announce.ts';
import type { Ledger } from '../audit/ledger.ts';
import type { Recorder } from '../audit/recorder.ts';
import { readPlanFiles } from '../audit/stored-plan.ts';
import { approverFor } from '../gate/approval.ts';
import type { Arrival, Facts } from '../gate/facts.ts';
import { checkSignature } from '../gate/signed-plan.ts';
import { reviewUrl } from '../proposal/pull.ts';
import { type Run, resolveTarget } from '../run.ts';
import type { Candidate } from './candidates.ts';
import { unsealed } from './unseal.ts';

/** What is known about a plan before the first request to the target. */
export interface Gathered {
  facts: Omit<Facts, 'live' | 'permission' | 'ledgerIsProtected'>;
  authority: Authority;
}

/** Collects the gate's facts from git, the ledger and the forge. Refuses a plan that cannot even be read. */
export async function gather(
  run: Run,
  { ledger, signer }: Recorder,
  spec: Spec | undefined,
  main: string,
  { ref, merged }: Candidate,
): Promise<Gathered | Refusal> {
  const { settings, environment } = run;
  const { repository } = run.remote;
  if (merged && !(await repository.objectId(main, planFolder(ref))))
    return refuse('cancelled', 'its merge was reverted');
  const files = await readPlanFiles(repository, merged ? main : ledger.tip, ref);
  const signed = checkSignature(ref, files, settings.keys.plan);
  if ('code' in signed) return signed;
  if (!spec) return refuse('spec-gone', `the default branch has no spec named ${ref.spec}`);
  const operations = unsealed(signed, signer);
  if ('code' in operations) return operations;

  const { tier, window, ledger: plannedOn } = signed.plan;
  const [entries, arrival, memory, name] = await Promise.all([
    ledger.filesAbout(ref, plannedOn),
    merged ? arrivalOf(run, ledger, spec, main, { ref, merged }) : null,
    ledger.memory(),
    repository.name(),
  ]);
  const now = run.clock.now();
  const merge = arrival?.merge;
  return {
    facts: {
      spec,
      now,
      signed,
      settings,
      memory,
      arrival,
      repository: name,
      draft: { tier, window, operations },
      spent: spentInLastDay(ledger.summary, now),
      targets: [resolveTarget(spec, environment, 'read'), resolveTarget(spec, environment, 'write')],
      history: entries?.map(({ kind }) => kind) ?? null,
    },
    authority: {
      tier,
      approver: approverFor(settings, merge?.mergedBy)?.login,
      approvedAt: merge?.mergedAt,
      pull: linkTo(merge?.pull),
      policy: main,
    },
  };
}

/** Asks git and the forge how a plan came onto the default branch. */
async function arrivalOf(
  run: Run,
  ledger: Ledger,
  spec: Spec,
  main: string,
  { ref, merged }: Required<Candidate>,
): Promise<Arrival> {
  const { repository } = run.remote;
  const folder = planFolder(ref);
  const [commits, files, hosting] = await Promise.all([
    repository.history(merged.since, main, { folder, firstParent: true }),
    repository.list(main, folder),
    run.forge.hosting(),
  ]);
  const wanted = { reviews: spec.approval.reviews > 0, comments: true };
  const merge = commits[0] && (await run.forge.inspectMerge(ref, commits[0].id, wanted));

  // The planner says which commit its description links. That counts only if the commit holds this very review.
  const head = ledger.summary.pending.find((proposal) => proposal.plan.id === ref.id)?.head;
  const linked = head && (await repository.objectId(head, `${folder}/review.md`));
  const isSame = linked !== undefined && linked === files.find(({ path }) => path === `${folder}/review.md`)?.blob;
  return { commits, files, hosting, merge, reviewUrl: isSame ? reviewUrl(run, ref, head) : undefined };
}
