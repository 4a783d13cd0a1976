import { EXIT } from '../model/errors.ts';
import type { PullRequest } from '../model/forge.ts';
import { shortId } from '../model/layout.ts';
import type { PlanStanding } from '../model/standing.ts';
import { renderDraft } from '../render/terminal/draft.ts';
import { deliver } from '../stages/audit/announce.ts';
import { Account } from '../stages/audit/attend.ts';
import { Ledger } from '../stages/audit/ledger.ts';
import { Recorder } from '../stages/audit/recorder.ts';
import { Batch } from '../stages/proposal/batch.ts';
import type { Run } from '../stages/run.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { askConsent, withReview } from './shared/consent.ts';
import { hasKey, signerFor } from './shared/keys.ts';
import { pendingPlan, requirePlainGit } from './shared/pending.ts';

/** Deletes a plan's branch. With the plan key the rejection is recorded at once, and otherwise by the next proposal. */
export function reject(runtime: Runtime, prefix: string, options: { reason?: string; yes?: boolean }): Promise<Report> {
  return connected(runtime, async (run) => {
    requirePlainGit(run, 'close the pull request');
    const standing = await pendingPlan(run, prefix);
    const { ref, plan } = standing;
    const review = renderDraft(plan, runtime.colors);
    const consent = await askConsent(runtime, options, review, 'Reject this plan?');
    if (consent === 'withheld') {
      return {
        exit: EXIT.done,
        json: { plan: ref, rejected: false },
        text: () => 'Not rejected. The plan still waits.',
      };
    }

    const pull = await run.forge.findPull(ref);
    const isRecorded = options.reason !== undefined || hasKey(run.environment, 'plan');
    if (isRecorded) await record(run, standing, options.reason || 'an approver rejected it', pull);
    else if (pull) await run.forge.closePull(pull);
    const id = shortId(ref.id);
    const done = `Rejected plan ${id}. Its operations are not proposed again until \`writepath lift ${id}\`.`;
    return {
      exit: EXIT.done,
      json: { plan: ref, rejected: true, recorded: isRecorded },
      text: () => withReview(consent, review, done),
    };
  });
}

/** Delivering the ledger's notice is what deletes the branch. */
async function record(run: Run, standing: PlanStanding, reason: string, pull: PullRequest | undefined): Promise<void> {
  const { ref } = standing;
  const ledger = await Ledger.open(run.remote, ref.spec, run.settings.keys);
  const recorder = new Recorder(ledger, signerFor(run, 'plan'), run.clock);
  const batch = new Batch(run, recorder, new Account(ref.spec));
  batch.reject(standing);
  batch.end(ref, 'rejected', reason, pull);
  await batch.commit();
  await deliver(run, recorder);
}
