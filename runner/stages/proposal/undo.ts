import type { Outcome } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import { shortId } from '../../model/layout.ts';
import type { Live } from '../../model/live.ts';
import type { Memory } from '../../model/memory.ts';
import { compareOperations, type EvidenceStamp, type LeftOut, type Operation, type Plan } from '../../model/plan.ts';
import { Policy } from '../../model/policy.ts';
import { dataOf } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { trustOf } from '../../model/spec-defaults.ts';
import type { Window } from '../../model/time.ts';
import { windowAt } from '../../model/window.ts';
import { readTarget } from '../evidence/index.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import { type Run, resolveTarget } from '../run.ts';
import { type Changes, without } from './changes.ts';
import { invert } from './invert.ts';
import type { Survey } from './survey.ts';
import type { Wish } from './wish.ts';

/** The wish to put back what a plan's verified writes replaced. */
export function undoWish(
  run: Run,
  spec: Spec,
  signed: Pick<SignedPlan, 'ref' | 'plan'>,
  outcomes: readonly Outcome[],
  asked: { by?: string; reason?: string },
): Wish {
  return {
    request: { origin: 'undo', undoes: signed.ref.id, ...asked },
    survey: (memory) => surveyUndo(run, spec, signed, outcomes, memory),
    // The evidence still asks for what is undone, and the next run must not simply do it again.
    accompany: (batch, { drafts }) =>
      batch.reject(signed, new Set(drafts.flatMap(({ operations }) => operations.map(({ key }) => key)))),
  };
}

async function surveyUndo(
  run: Run,
  spec: Spec,
  { ref, plan }: Pick<SignedPlan, 'ref' | 'plan'>,
  outcomes: readonly Outcome[],
  memory: Memory,
): Promise<Survey> {
  const at = run.clock.now();
  const window = windowAt(spec.document, at);
  const target = resolveTarget(spec, run.environment, 'read');
  if (target.address !== plan.target.address) {
    throw new InputError({
      message: `plan ${shortId(ref.id)} wrote to ${plan.target.address}, and this job has ${target.address}`,
      fix: 'undo it with the same target',
    });
  }
  const written = outcomes.filter(({ status }) => status !== 'skipped' && status !== 'failed');
  const keys = written.map(({ before, after }) => dataOf(spec.keyFields, after ?? before ?? {}));
  const live = await readTarget(spec, window, run, keys);
  return {
    observation: { at, window, target, stamps: inheritedStamps(spec, plan), live },
    changes: inverseOf(written, spec, live, memory, window),
  };
}

/** What of these writes the target's state and the spec let us take back. */
function inverseOf(
  written: readonly Outcome[],
  spec: Spec,
  live: Live,
  memory: Memory,
  window: Window | undefined,
): Changes {
  const operations: Operation[] = [];
  const leftOut: LeftOut[] = [];
  let hasConflict = false;
  for (const outcome of written) {
    const inverse = invert(spec, live, outcome);
    if ('op' in inverse) operations.push(inverse);
    else if (inverse.isConflict) hasConflict = true;
    if (inverse.note) leftOut.push({ key: outcome.key, cause: 'cannot-undo', reason: inverse.note });
  }
  const policy = new Policy(spec, memory, operations.sort(compareOperations), window);
  const changes = without({ operations, leftOut }, (operation) => {
    const verdict = policy.judge(operation, live.withKey(operation.key)[0]?.item);
    return 'cause' in verdict ? { cause: 'cannot-undo', reason: verdict.reason } : undefined;
  });
  const [first] = changes.leftOut;
  if (changes.operations.length > 0 || !first) return changes;
  const reason = `nothing can be undone; ${first.key}: ${first.reason}`;
  const next = 'put it right in the target by hand';
  return { ...changes, refusal: refuse(hasConflict ? 'stale' : 'not-allowed', reason, { next }) };
}

/** An undo reads no source: its values stem from the evidence of the plan that it undoes. */
function inheritedStamps(spec: Spec, plan: Plan): EvidenceStamp[] {
  return Object.entries(spec.document.evidence).map(([name, source]) => ({
    digest: '0'.repeat(64),
    readAt: plan.createdAt,
    ...plan.evidence.find((stamp) => stamp.name === name),
    name,
    type: source.type,
    trust: trustOf(source),
  }));
}
