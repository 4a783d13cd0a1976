import type { Account, Merge } from '../../model/forge.ts';
import { countOperations } from '../../model/plan.ts';
import { refuse } from '../../model/refusal.ts';
import type { Approver, Settings } from '../../model/settings.ts';
import { later } from '../../model/time.ts';
import { given } from './facts.ts';
import { addsExactly } from './integrity.ts';

/** By numeric id or SSH key, never by login, which can pass to someone else. A bot is no approver. */
export function approverFor({ approvers, forge }: Settings, account: Account | undefined): Approver | undefined {
  if (!account || account.bot) return undefined;
  if (forge.type !== 'git') return approvers.find(({ id }) => id !== undefined && id === account.id);
  return approvers.find(
    ({ sshKey }) => sshKey !== undefined && sshKey.trim().split(/\s+/, 2).join(' ') === account.sshKey,
  );
}

function isAuthor({ pull }: Merge, account: Account | undefined): boolean {
  return pull.author?.id !== undefined && pull.author.id === account?.id;
}

/** Rule 7: who merged, and how. */
export const checkMerge = given(['signed', 'settings', 'arrival'], ({ signed: { plan }, settings, arrival }) => {
  if (!arrival)
    return plan.tier === 'confirm' ? refuse('not-merged', 'the plan needs approval, and was not merged') : undefined;
  const { merge, hosting } = arrival;
  if (!merge) return refuse('not-merged', 'the plan reached the default branch without a pull request');
  if (merge.landing === 'unknown')
    return refuse('merge-unsettled', 'the forge cannot say yet which pull request brought the plan');
  if (merge.landing !== 'own' || merge.pull.state !== 'merged') {
    return refuse('not-merged', 'the plan reached the default branch some other way than by its own merge');
  }
  if (merge.reopened) return refuse('ended', 'the pull request was closed, which rejected the plan, and then reopened');
  const merger = merge.mergedBy?.login ?? 'an unknown account';
  if (!approverFor(settings, merge.mergedBy))
    return refuse('not-an-approver', `${merger} merged the plan, and is not a listed approver`);
  if (isAuthor(merge, merge.mergedBy))
    return refuse('not-an-approver', `${merger} both opened and merged the pull request`);
  return hosting.untrustworthy ? refuse('untrusted-forge', hosting.untrustworthy) : undefined;
});

/** Rule 7: when. A queued plan is as old as its approval would be. */
export const checkAge = given(['signed', 'arrival'], ({ signed: { plan }, spec, arrival, now }) => {
  const isSettled = !arrival || arrival.merge?.landing === 'own';
  const approvedAt = arrival ? (isSettled ? arrival.merge?.mergedAt : plan.expiresAt) : plan.createdAt;
  if (approvedAt === undefined || !(Date.parse(approvedAt) <= Date.parse(plan.expiresAt))) {
    return refuse('expired', `the plan was merged after it expired at ${plan.expiresAt}`);
  }
  const deadline = later(
    approvedAt,
    arrival ? spec.approval.maxAge : Math.min(spec.approval.maxAge, spec.approval.expires),
  );
  return now.toISOString() > deadline ? refuse('expired', `the plan had to be applied by ${deadline}`) : undefined;
});

/** Rule 8. */
export const checkReviews = given(['signed', 'settings', 'arrival'], ({ signed: { ref }, settings, spec, arrival }) => {
  const merge = arrival?.merge;
  if (!arrival || merge?.landing !== 'own' || spec.approval.reviews === 0) return undefined;
  const latest = new Map<string, boolean>();
  for (const { author, state, files } of merge.reviews) {
    const approver = approverFor(settings, author);
    if (approver && !isAuthor(merge, author))
      latest.set(approver.login, state === 'approved' && addsExactly(files, ref, arrival.files));
  }
  const count = [...latest.values()].filter(Boolean).length;
  return count >= spec.approval.reviews
    ? undefined
    : refuse(
        'reviews-missing',
        `the plan needs ${spec.approval.reviews} approving reviews of these files, and has ${count}`,
      );
});

/** Rule 9. */
export const checkDeletes = given(['signed', 'settings', 'arrival'], ({ signed: { plan }, settings, arrival }) => {
  const deletes = countOperations(plan.operations).delete;
  const command = `/confirm-deletes ${deletes}`;
  const merge = arrival?.merge;
  const isConfirmed = merge?.comments.some(
    ({ author, body, edited }) =>
      !edited && body.trim() === command && approverFor(settings, author) && !isAuthor(merge, author),
  );
  if (deletes === 0 || isConfirmed) return undefined;
  const reason = `the plan deletes ${deletes} ${deletes === 1 ? 'record' : 'records'}, and no approver has confirmed that`;
  if (arrival && settings.forge.type !== 'git')
    return refuse('deletes-unconfirmed', reason, {
      next: `as an approver, comment \`${command}\` on the pull request`,
    });
  // A commit's trailer cannot be added later, and a queued plan has no place for a confirmation.
  return refuse('deletes-unconfirmed', reason, {
    final: true,
    next: `approve the fresh plan that follows with \`--confirm-deletes ${deletes}\``,
  });
});

/** Rule 10. */
export const checkAccess = given(['arrival'], ({ arrival }) =>
  arrival?.merge?.landing === 'own' && !arrival.merge.mergerHasAccess
    ? refuse('approver-lost-access', `${arrival.merge.mergedBy?.login} may no longer write to the repository`)
    : undefined,
);
