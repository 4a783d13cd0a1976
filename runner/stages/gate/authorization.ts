import { Policy, stricter } from '../../model/policy.ts';
import { refuse } from '../../model/refusal.ts';
import { given } from './facts.ts';

/** Rule 6. */
export const checkLimits = given(['draft'], ({ spec, draft: { operations } }) =>
  operations.length > spec.limits.changes
    ? refuse(
        'over-limit',
        `${operations.length} operations are more than limits.changes, which is ${spec.limits.changes}`,
      )
    : undefined,
);

/** Rule 6. */
export const checkBudget = given(['draft', 'spent'], ({ spec, draft: { tier, operations }, spent }) =>
  tier !== 'confirm' && spent + operations.length > spec.limits.unattended
    ? refuse(
        'over-budget',
        `${operations.length} operations on top of ${spent} in 24 hours are more than limits.unattended, which is ${spec.limits.unattended}`,
      )
    : undefined,
);

/** Rule 6. A record that is stale is left to rule 11, which keeps it from being written. */
export const checkPolicy = given(['draft', 'memory', 'live'], ({ spec, draft, memory, live }) => {
  const policy = new Policy(spec, memory, draft.operations, draft.window, live);
  for (const operation of draft.operations) {
    const { key, id } = operation;
    const record = id === undefined ? undefined : live.withId(id);
    if (id !== undefined && !record) continue;
    const verdict = policy.judge(operation, record?.item);
    if ('cause' in verdict && !verdict.turnsOnItem)
      return refuse(verdict.cause, `${key}: ${verdict.reason}`, { keys: [key] });
    if ('tier' in verdict && stricter(verdict.tier, draft.tier) !== draft.tier) {
      const reason = `${key} needs the tier ${verdict.tier}, and the plan has ${draft.tier}`;
      return refuse('tier-too-low', verdict.concern ? `${reason}: ${verdict.concern}` : reason, { keys: [key] });
    }
    if ('tier' in verdict && verdict.concern && verdict.concern !== operation.note) {
      return refuse('review-differs', `the review of ${key} does not say that ${verdict.concern}`, {
        keys: [key],
        next: 'nothing: a fresh plan follows, and says so',
      });
    }
  }
  return undefined;
});

/** Rule 10. */
export const checkPermission = given(['permission'], ({ permission }) =>
  permission.granted ? undefined : refuse('no-permission', permission.reason),
);
