import { planId, shortId } from '../model/layout.ts';
import type { Plan } from '../model/plan.ts';
import { blocks, bullets, row, table, UNBOUNDED } from './markdown.ts';
import { warning } from './plan/answers.ts';
import { type Detail, operationSections } from './plan/operations.ts';
import { attention, bindings, deadline, headline, leftOut, proposersClaim, terms } from './plan/sections.ts';
import { code } from './text.ts';
import { safeName, time } from './words.ts';

const EVERYTHING: Detail = {
  room: { delete: UNBOUNDED, append: UNBOUNDED, create: UNBOUNDED, update: UNBOUNDED },
  inner: UNBOUNDED,
};

/**
 * `review.md`: the whole plan for people. The gate compares these bytes with a file that an older release may have
 * written, so any change to them needs a new plan format. test/vectors/review/ holds them still.
 */
export function renderReview(plan: Plan, hash: string): string {
  const page = blocks(
    `# Plan ${shortId(hash)} for ${code(safeName(plan.spec.name))}`,
    plan.spec.description && code(plan.spec.description),
    headline(plan),
    plan.tier === 'confirm' && deadline(plan),
    warning(plan, hash),
    proposersClaim(plan),
    '## Changes',
    attention(plan, UNBOUNDED),
    ...operationSections(plan, EVERYTHING),
    leftOut(plan, UNBOUNDED),
    '## What this plan allows',
    terms(plan),
    '## Where it comes from',
    evidence(plan),
    provenance(plan, hash),
  );
  return `${page}\n`;
}

function evidence(plan: Plan): string {
  const rows = plan.evidence.map(({ name, type, trust, readAt, digest }) =>
    row([code(name), code(type), trust, time(readAt), code(digest)]),
  );
  return table(['Evidence', 'Type', 'Trust', 'Read', 'SHA-256'], rows);
}

function provenance(plan: Plan, hash: string): string {
  const { repository, spec, target, tier, request, createdAt, expiresAt, ledger } = plan;
  return bullets([
    `Plan: ${code(planId(hash))}, tier ${tier}, made from ${request.origin}`,
    `Made ${time(createdAt)}, expires ${time(expiresAt)}`,
    request.key && `Request key: ${code(request.key)}`,
    `Repository: ${code(repository)}`,
    `Target: ${code(target.type)} at ${code(target.address)}`,
    bindings(plan, UNBOUNDED),
    `Spec digest: ${code(spec.digest)}`,
    `Ledger commit: ${code(ledger)}`,
    `SHA-256 of \`plan.json\`: ${code(hash)}`,
  ]);
}
