interface RefusalKind {
  /** A final refusal ends the plan. Any other waits, and the next run asks again. */
  final: boolean;
  next: string;
}

const REPLAN = 'nothing: the next `writepath propose` opens a fresh plan';

export const REFUSALS = {
  'bad-signature': { final: true, next: 'find out who made these files; if the plan key was rotated, propose again' },
  'malformed-plan': { final: true, next: 'find out who made these files; the runner did not' },
  'unknown-format': { final: false, next: 'upgrade writepath in the apply job' },
  'wrong-repository': { final: true, next: 'propose again from this repository' },
  'spec-changed': { final: true, next: REPLAN },
  'target-changed': { final: false, next: 'give the plan job and the apply job the same target' },
  'review-differs': { final: true, next: 'find out who changed the text; a fresh plan follows' },
  'files-differ': { final: true, next: 'leave plan branches and plan files as they are; a fresh plan follows' },
  'payload-changed': { final: true, next: 'report this as a bug in writepath' },
  'not-allowed': { final: true, next: "widen the spec's `allow`, or correct the evidence" },
  vetoed: { final: true, next: "correct the evidence, or change the spec's veto rule" },
  'rule-failed': { final: true, next: 'correct the condition in the spec' },
  'over-limit': { final: true, next: 'check the evidence; if it is right, raise the limit in the spec' },
  'empty-evidence': { final: true, next: 'check the source; to delete every record, do so in the target' },
  rejected: { final: true, next: 'leave that change out, or have a person run `writepath lift`' },
  waiting: { final: true, next: 'ask again once the earlier plan has been applied' },
  'tier-too-low': { final: true, next: 'nothing: the next `writepath propose` asks for approval' },
  'over-budget': { final: true, next: 'nothing: the next `writepath propose` asks for approval' },
  'not-merged': { final: true, next: "approve by merging the plan's own pull request; a fresh plan follows" },
  'merge-unsettled': { final: false, next: 'nothing: the next run asks the forge again' },
  'not-an-approver': { final: true, next: 'have a listed approver merge the fresh plan that follows' },
  // Final, since changing the setting does not make a merge that was recorded under it any truer.
  'untrusted-forge': { final: true, next: 'change the setting that the reason names, then merge a fresh plan' },
  expired: { final: true, next: REPLAN },
  'reviews-missing': { final: true, next: 'collect the reviews on the fresh plan that follows, then merge it' },
  'deletes-unconfirmed': {
    final: false,
    next: 'as an approver, comment `/confirm-deletes <count>` on the pull request',
  },
  dropped: { final: true, next: 'nothing: the next `writepath propose` opens a plan without them' },
  'approver-lost-access': { final: true, next: 'have an approver with access merge the fresh plan that follows' },
  'no-permission': { final: false, next: 'give the write identity the permission that the reason names' },
  stale: { final: true, next: REPLAN },
  ambiguous: { final: true, next: 'remove the duplicate in the target, or narrow `records.scope`' },
  cancelled: { final: true, next: 'nothing: the merge was reverted' },
  ended: { final: true, next: 'nothing: a plan is used once; propose again if the change is still wanted' },
  'ledger-rewritten': { final: true, next: 'find out who rewound the ledger branch, and protect it' },
  'ledger-unprotected': {
    final: false,
    next: 'block force pushes and deletion for `writepath/ledger/**`; where the host cannot, set `unprotected: true`',
  },
  'public-repository': { final: false, next: 'make the repository private, or set `public: true`' },
  'secret-in-plan': { final: true, next: 'remove the credential from the evidence or the target, and rotate it' },
  'spec-gone': { final: false, next: 'restore the spec, or revert the merge of the plan' },
  'cannot-run': { final: false, next: 'put right what the reason names' },
} as const satisfies Record<string, RefusalKind>;

export type RefusalCode = keyof typeof REFUSALS;

export interface Refusal extends RefusalKind {
  code: RefusalCode;
  /** Holds outside text, such as keys. */
  reason: string;
  /** The records that it is about, where it is about some. */
  keys?: string[];
}

export function refuse(
  code: RefusalCode,
  reason: string,
  details: Partial<Pick<Refusal, 'keys' | 'final' | 'next'>> = {},
): Refusal {
  return { code, reason, ...REFUSALS[code], ...details };
}
