import { specAt } from '../config/committed.ts';
import { isOpen, type Outcome } from '../model/entry.ts';
import { EXIT, InputError } from '../model/errors.ts';
import { shortId } from '../model/layout.ts';
import { openOutcomes } from '../model/memory.ts';
import { renderResult } from '../render/terminal/result.ts';
import { inert } from '../render/text.ts';
import { closingEvents } from '../stages/apply/outcomes.ts';
import { closeMatching, reread } from '../stages/apply/reread.ts';
import { deliver } from '../stages/audit/announce.ts';
import { Recorder } from '../stages/audit/recorder.ts';
import { planStanding } from '../stages/audit/standing.ts';
import type { Report, Runtime } from './command.ts';
import { choosePlan } from './shared/choose.ts';
import { connected, hasKey, signerFor } from './shared/connect.ts';

/** Reads a plan's writes back again. With the apply key it also closes the open ones that match now. */
export function verify(runtime: Runtime, prefix: string, { dismiss }: { dismiss?: string }): Promise<Report> {
  return connected(runtime, async (run) => {
    const { ref, ledger } = await choosePlan(run, prefix);
    const { plan, hash, state, entries, outcomes: recorded = [] } = await planStanding(run, ledger, ref);
    const result = entries.findLast((entry) => entry.kind === 'result');
    if (!result)
      throw new InputError({
        message: `plan ${shortId(ref.id)} is ${state}, so it has no writes to read back`,
        fix: 'verify a plan that has a result',
      });
    const mayRecord = dismiss !== undefined || hasKey(run.environment, 'apply');
    const recorder = mayRecord ? new Recorder(ledger, signerFor(run, 'apply'), run.clock) : undefined;

    if (recorder && dismiss !== undefined) {
      const memory = await ledger.memory();
      const open = openOutcomes(memory, ref.id);
      await recorder.decide(
        closingEvents(run.settings, ledger.summary, memory, ref, open, dismiss || 'dismissed by hand'),
      );
      const warnings = await deliver(run, recorder);
      const text = [`Closed ${open.length} open operations of plan ${shortId(ref.id)}.`, ...warnings.map(inert)];
      return { exit: EXIT.done, json: { plan: ref, dismissed: open.length, warnings }, text: () => text.join('\n') };
    }

    const spec = await specAt(run.remote.repository, run.remote.tips.main, ref.spec);
    const sent = recorded.filter(({ status }) => status !== 'skipped');
    const sightings = await reread(run, spec, { ref, hash, plan, review: undefined }, recorder?.signer, sent);
    const outcomes = recorded.map((outcome): Outcome => {
      const sighting = sightings.get(outcome.key);
      if (!sighting) return outcome;
      const status = sighting.matches ? 'verified' : outcome.status === 'verified' ? 'mismatch' : outcome.status;
      return { ...outcome, status, read: sighting.read, reason: sighting.reason };
    });
    if (recorder) await closeMatching(run, recorder, ref, sightings);
    const warnings = recorder ? await deliver(run, recorder) : [];
    return {
      exit: outcomes.some(isOpen) ? EXIT.open : EXIT.done,
      json: { plan: ref, outcomes, recorded: mayRecord, warnings },
      text: () => [renderResult({ ...result, outcomes }, runtime.colors), ...warnings.map(inert)].join('\n'),
    };
  });
}
