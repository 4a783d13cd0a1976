import { resolve } from 'node:path';
import { specAt } from '../config/committed.ts';
import { mergePlan, reviewPlan } from '../forge/git-approval.ts';
import { EXIT, InputError } from '../model/errors.ts';
import { type PlanRef, planBranch, shortId } from '../model/layout.ts';
import { countOperations } from '../model/plan.ts';
import { type Refusal, refuse } from '../model/refusal.ts';
import { renderDraft } from '../render/terminal/draft.ts';
import { renderRefusal } from '../render/terminal/refusal.ts';
import { plural } from '../render/words.ts';
import { readPlanFiles } from '../stages/audit/stored-plan.ts';
import { decide } from '../stages/gate/index.ts';
import { checkSignature } from '../stages/gate/signed-plan.ts';
import type { Run } from '../stages/run.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { askConsent, withReview } from './shared/consent.ts';
import { pendingPlan, requirePlainGit } from './shared/pending.ts';

interface ApproveOptions {
  confirmDeletes?: number;
  signingKey?: string;
  /** Adds one of the required reviews, and does not merge. */
  review?: boolean;
  yes?: boolean;
}

export function approve(runtime: Runtime, prefix: string, options: ApproveOptions): Promise<Report> {
  const { colors, cwd } = runtime;
  return connected(runtime, async (run) => {
    requirePlainGit(run, 'merge the pull request');
    const { ref, plan } = await pendingPlan(run, prefix);
    const refusal = await whyHopeless(run, ref);
    if (refusal)
      return { exit: EXIT.refused, json: { plan: ref, refusal }, text: () => renderRefusal(refusal, colors) };

    const review = renderDraft(plan, colors);
    const deletes = options.review ? 0 : countOperations(plan.operations).delete;
    const consent = await (deletes > 0
      ? askConsent(runtime, options, review, 'To approve, type the number of records that it deletes:', `${deletes}`)
      : askConsent(runtime, options, review, 'Approve this plan?'));
    if (consent === 'withheld') {
      return {
        exit: EXIT.done,
        json: { plan: ref, approved: false },
        text: () => 'Not approved. The plan still waits.',
      };
    }
    if (consent === 'unasked') requireConfirmed(ref, deletes, options);

    const { repository, tips } = run.remote;
    const signing = {
      approvers: run.settings.approvers,
      confirmDeletes: deletes || undefined,
      signingKey: options.signingKey && resolve(cwd, options.signingKey),
    };
    const commit = await (options.review ? reviewPlan : mergePlan)(repository, tips, ref, signing, run.environment);
    const done = options.review
      ? `Reviewed plan ${shortId(ref.id)}.`
      : `Approved plan ${shortId(ref.id)} with a signed merge. \`writepath apply\` writes it.`;
    return {
      exit: EXIT.done,
      json: { plan: ref, approved: !options.review, commit },
      text: () => withReview(consent, review, done),
    };
  });
}

function requireConfirmed({ id }: PlanRef, deletes: number, { confirmDeletes = 0 }: ApproveOptions): void {
  if (deletes === confirmDeletes) return;
  const fix =
    deletes > 0
      ? `read it with \`writepath show ${shortId(id)}\`, then add --confirm-deletes ${deletes}`
      : 'leave out --confirm-deletes';
  throw new InputError({ message: `the plan deletes ${plural(deletes, 'record')}`, fix });
}

/** What the gate can tell from the branch alone, so that nobody signs a plan that is sure to be refused. */
async function whyHopeless(
  { remote: { repository, tips }, settings, clock }: Run,
  ref: PlanRef,
): Promise<Refusal | undefined> {
  const files = await readPlanFiles(repository, tips.branches.get(planBranch(ref)), ref);
  const signed = checkSignature(ref, files, settings.keys.plan);
  if (!('plan' in signed)) return signed;
  const spec = await specAt(repository, tips.main, ref.spec);
  const now = clock.now();
  if (!spec) return refuse('spec-gone', `the default branch has no spec named ${ref.spec}`);
  if (now.toISOString() > signed.plan.expiresAt)
    return refuse('expired', `the plan expired at ${signed.plan.expiresAt}`);
  return decide({ spec, now, signed, settings, repository: await repository.name() });
}
