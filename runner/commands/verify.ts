import { specAt } from '../config/committed.ts';
import { isOpen, type Outcome } from '../model/entry.ts';
import { EXIT, InputError } from '../model/errors.ts';
import { type PlanRef, shortId } from '../model/layout.ts';
import { openOutcomes } from '../model/memory.ts';
import { renderResult } from '../render/terminal/result.ts';
import { inert } from '../render/text.ts';
import { plural } from '../render/words.ts';
import { closeMatching, reread } from '../stages/apply/reread.ts';
import { deliver } from '../stages/audit/announce.ts';
import { closingEvents } from '../stages/audit/findings.ts';
import type { Ledger } from '../stages/audit/ledger.ts';
import { Recorder } from '../stages/audit/recorder.ts';
import { planStanding } from '../stages/audit/standing.ts';
import type { Run } from '../stages/run.ts';
import type { Sighting } from '../stages/verify.ts';
import type { Report, Runtime } from './command.ts';
import { choosePlan } from './shared/choose.ts';
import { connected } from './shared/connect.ts';
import { hasKey, signerFor } from './shared/keys.ts';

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
    if (dismiss !== undefined) return dismissOpen(run, ledger, ref, dismiss || 'dismissed by hand');

    const mayRecord = hasKey(run.environment, 'apply');
    const recorder = mayRecord ? new Recorder(ledger, signerFor(run, 'apply'), run.clock) : undefined;
    const spec = await specAt(run.remote.repository, run.remote.tips.main, ref.spec);
    const sent = recorded.filter(({ status }) => status !== 'skipped');
    const sightings = await reread(run, spec, { ref, hash, plan, review: undefined }, recorder?.signer, sent);
    const outcomes = recorded.map((outcome) => asSeen(outcome, sightings.get(outcome.key)));
    if (recorder) await closeMatching(run, recorder, ref, sightings);
    const warnings = recorder ? await deliver(run, recorder) : [];
    return {
      exit: outcomes.some(isOpen) ? EXIT.open : EXIT.done,
      json: { plan: ref, outcomes, recorded: mayRecord, warnings },
      text: () => [renderResult({ ...result, outcomes }, runtime.colors), ...warnings.map(inert)].join('\n'),
    };
  });
}

function asSeen(outcome: Outcome, sighting: Sighting | undefined): Outcome {
  if (!sighting) return outcome;
  const status = sighting.matches ? 'verified' : outcome.status === 'verified' ? 'mismatch' : outcome.status;
  return { ...outcome, status, read: sighting.read, reason: sighting.reason };
}

async function dismissOpen(run: Run, ledger: Ledger, ref: PlanRef, reason: string): Promise<Report> {
  const recorder = new Recorder(ledger, signerFor(run, 'apply'), run.clock);
  const open = openOutcomes(await ledger.memory(), ref.id);
  await recorder.decide(await closingEvents(run.settings, ledger, ref, open, reason));
  const warnings = await deliver(run, recorder);
  const text = [`Closed ${plural(open.length, 'open operation')} of plan ${shortId(ref.id)}.`, ...warnings.map(inert)];
  return { exit: EXIT.done, json: { plan: ref, dismissed: open.length, warnings }, text: () => text.join('\n') };
}
