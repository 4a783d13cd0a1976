import type { Values } from '../../model/data.ts';
import type { Outcome } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import { isWellFormed } from '../../model/field.ts';
import { shortId } from '../../model/layout.ts';
import type { Live } from '../../model/live.ts';
import type { Memory } from '../../model/memory.ts';
import { compareOperations, type LeftOut, type Operation } from '../../model/plan.ts';
import { Policy } from '../../model/policy.ts';
import { changedFields, dataOf, same, valueAt } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import { windowAt } from '../../model/window.ts';
import { readTarget } from '../evidence/index.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import { type Run, resolveTarget } from '../run.ts';
import type { Wish } from './index.ts';
import { without } from './respect.ts';
import type { Survey } from './survey.ts';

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
    accompany: (batch, { drafts }) => {
      const keys = new Set(drafts.flatMap(({ operations }) => operations.map(({ key }) => key)));
      if (keys.size > 0)
        batch.reject(
          signed.ref,
          signed.plan.fields,
          signed.plan.operations.filter(({ key }) => keys.has(key)),
        );
    },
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
  const live = await readTarget(
    spec,
    window,
    run,
    written.map(({ before, after }) => dataOf(spec.keyFields, after ?? before ?? {})),
  );

  const operations: Operation[] = [];
  const leftOut: LeftOut[] = [];
  const conflicts: string[] = [];
  for (const outcome of written) {
    const inverse = invert(spec, live, outcome);
    if ('op' in inverse) operations.push(inverse);
    if (inverse.note) leftOut.push({ key: outcome.key, cause: 'cannot-undo', reason: inverse.note });
    if ('isConflict' in inverse && inverse.isConflict) conflicts.push(outcome.key);
  }
  const policy = new Policy(spec, memory, operations.sort(compareOperations), window);
  const changes = without({ operations, leftOut }, (operation) => {
    const verdict = policy.judge(operation, live.withKey(operation.key)[0]?.item);
    return 'cause' in verdict ? { cause: 'cannot-undo', reason: verdict.reason } : undefined;
  });
  if (changes.operations.length === 0 && changes.leftOut.length > 0) {
    const [first] = changes.leftOut;
    const next = 'put it right in the target by hand';
    changes.refusal = refuse(
      conflicts.length > 0 ? 'stale' : 'not-allowed',
      `nothing can be undone; ${first?.key}: ${first?.reason}`,
      { next },
    );
  }
  // An undo reads no source: its values stem from the evidence of the plan that it undoes.
  const stamps = Object.entries(spec.document.evidence).map(([name, { type, trust = 'machine' }]) => ({
    digest: '0'.repeat(64),
    readAt: plan.createdAt,
    ...plan.evidence.find((stamp) => stamp.name === name),
    name,
    type,
    trust: trust as 'machine',
  }));
  return { observation: { at, window, target, stamps, live }, changes };
}

/** The inverse operation. A `note` names what it cannot restore. */
function invert(
  spec: Spec,
  live: Live,
  { op, key, id, before, after, changed, status, read }: Outcome,
): Operation | { note: string; isConflict?: true } {
  if (op === 'append') return { note: 'an append, such as a mail or a comment, cannot be taken back' };
  const [record, namesake] = live.withKey(key);
  const now = record ? live.valuesOf(record) : null;
  const conflict = (note: string) => ({ note: `a conflict: ${note}`, isConflict: true }) as const;
  if (namesake) return conflict('several live records have this key');

  const touched = spec.fields.filter(({ name }) =>
    op === 'delete' ? valueAt(before, name) !== undefined : changed.includes(name),
  );
  const restorable = touched.filter(
    (field) => !field.sensitive && (op === 'create' || isWellFormed(field, valueAt(before, field.name) ?? null)),
  );
  const lost = touched.filter((field) => !restorable.includes(field)).map(({ name }) => name);
  const former: Values = Object.fromEntries(restorable.map(({ name }) => [name, valueAt(before, name) ?? null]));
  const note =
    lost.length > 0
      ? `${lost.join(', ')} cannot be restored: the former value is sealed, or does not fit the field`
      : undefined;

  if (op === 'delete') {
    if (record) return conflict('a record with this key exists');
    const values = Object.fromEntries(Object.entries(former).filter(([, value]) => value !== null));
    const rest = 'it comes back as a new record, without its id and its unmanaged fields';
    return {
      op: 'create',
      key,
      before: null,
      after: values,
      changed: changedFields(spec, null, values),
      note: note ? `${rest}; ${note}` : rest,
    };
  }
  if (!record || !now || (id !== undefined && record.id !== id)) return conflict('the record is gone, or out of scope');
  const left = status === 'mismatch' && read ? read : after;
  const moved = restorable.filter(
    (field) => !same(field, valueAt(left, field.name) ?? null, valueAt(now, field.name) ?? null),
  );
  if (moved.length > 0) return conflict(`${moved.map(({ name }) => name).join(', ')} changed in the target since`);
  if (op === 'create') return { op: 'delete', key, id: record.id, before: now, after: null, changed: [] };

  const restored = changedFields(spec, now, former);
  if (restored.length === 0) return { note: note ?? 'it holds the former values already' };
  const values = { ...now, ...Object.fromEntries(restored.map((name) => [name, valueAt(former, name) ?? null])) };
  return { op: 'update', key, id: record.id, before: now, after: values, changed: restored, note };
}
