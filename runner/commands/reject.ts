import { EXIT } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { renderDraft } from '../render/terminal/draft.ts';
import { deliver } from '../stages/audit/announce.ts';
import { Account } from '../stages/audit/attend.ts';
import { Ledger } from '../stages/audit/ledger.ts';
import { Recorder } from '../stages/audit/recorder.ts';
import { Batch } from '../stages/proposal/batch.ts';
import type { Report, Runtime } from './command.ts';
import { connected, hasKey, signerFor } from './shared/connect.ts';
import { pendingPlan, requirePlainGit } from './shared/pending.ts';

/** Deletes a plan's branch. With the plan key the rejection is recorded at once, and otherwise by the next proposal. */
export function reject(
  runtime: Runtime,
  prefix: string,
  { reason, yes }: { reason?: string; yes?: boolean },
): Promise<Report> {
  return connected(runtime, async (run) => {
    requirePlainGit(run, 'close the pull request');
    const { ref, plan } = await pendingPlan(run, prefix);
    const review = renderDraft(plan, runtime.colors);
    const answer = yes ? undefined : await runtime.ask?.('Reject this plan? [y/N]', review);
    if (answer !== undefined && !/^y(es)?$/i.test(answer.trim())) {
      return {
        exit: EXIT.done,
        json: { plan: ref, rejected: false },
        text: () => 'Not rejected. The plan still waits.',
      };
    }

    const pull = await run.forge.findPull(ref);
    const isRecorded = reason !== undefined || hasKey(run.environment, 'plan');
    if (isRecorded) {
      const recorder = new Recorder(
        await Ledger.open(run.remote, ref.spec, run.settings.keys),
        signerFor(run, 'plan'),
        run.clock,
      );
      const batch = new Batch(run, recorder, new Account(ref.spec));
      batch.reject(ref, plan.fields, plan.operations);
      batch.end(ref, 'rejected', reason || 'an approver rejected it', pull);
      await batch.commit();
      await deliver(run, recorder);
    } else if (pull) {
      await run.forge.closePull(pull);
    }
    const done = `Rejected plan ${shortId(ref.id)}. Its operations are not proposed again until \`writepath lift ${shortId(ref.id)}\`.`;
    return {
      exit: EXIT.done,
      json: { plan: ref, rejected: true, recorded: isRecorded },
      text: () => (answer === undefined ? `${review}\n\n${done}` : done),
    };
  });
}
