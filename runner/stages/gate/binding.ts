import { canonical } from '../../model/canonical.ts';
import type { Plan } from '../../model/plan.ts';
import { planFields } from '../../model/record.ts';
import { refuse } from '../../model/refusal.ts';
import type { Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import { trustOf } from '../../model/spec-defaults.ts';
import { later, MINUTE } from '../../model/time.ts';
import { windowAt } from '../../model/window.ts';
import { given } from './facts.ts';

/** How far two machines' clocks may differ. */
const CLOCK_SKEW = 5 * MINUTE;

export const checkRepository = given(['signed', 'repository'], ({ signed: { plan }, repository }) =>
  plan.repository === repository
    ? undefined
    : refuse('wrong-repository', `the plan was made for ${plan.repository}, not ${repository}`),
);

/** Rule 2. */
export const checkSpec = given(['signed'], ({ signed: { plan }, spec }) =>
  plan.spec.digest === spec.digest
    ? undefined
    : refuse('spec-changed', `${spec.file} has changed since the plan was made`),
);

/** Rule 2. */
export const checkTarget = given(['signed', 'targets'], ({ signed: { plan }, targets }) => {
  const other = targets.find((target) => canonical(target) !== canonical(plan.target));
  if (!other) return undefined;
  const here = other.address === plan.target.address ? 'other settings for it' : other.address;
  return refuse('target-changed', `the plan is for ${plan.target.address}, and this job has ${here}`);
});

type Terms = Pick<Plan, 'spec' | 'fields' | 'reversible' | 'window' | 'expiresAt' | 'approval'>;

/** What a plan says that follows from its spec and its time. The planner fills it in, and the gate derives it again. */
export function termsOf(spec: Spec, forge: Settings['forge']['type'], createdAt: Date): Terms {
  const { name, digest, document, approval } = spec;
  return {
    spec: { name, digest, description: document.description },
    fields: planFields(spec),
    reversible: document.records.reversible,
    window: windowAt(document, createdAt),
    expiresAt: later(createdAt, approval.expires),
    approval: { maxAge: approval.maxAge, reviews: approval.reviews, forge },
  };
}

/** Whatever the review shows and the gate can derive must be true, so that a planner cannot dress a plan up. */
export const checkTerms = given(['signed', 'settings'], ({ signed: { plan }, settings, spec, now }) => {
  const createdAt = new Date(plan.createdAt);
  if (!(createdAt.getTime() <= now.getTime() + CLOCK_SKEW))
    return refuse('malformed-plan', 'the plan is dated in the future');

  const terms = termsOf(spec, settings.forge.type, createdAt);
  const untrue = (Object.keys(terms) as (keyof Terms)[]).find(
    (name) => canonical([terms[name] ?? null]) !== canonical([plan[name] ?? null]),
  );
  if (untrue) return refuse('malformed-plan', `the plan's ${untrue} does not follow from the spec`);

  const declared = Object.entries(spec.document.evidence).map(([name, source]) => [name, source.type, trustOf(source)]);
  const stated = plan.evidence.map(({ name, type, trust }) => [name, type, trust]);
  const isAsDeclared = canonical(declared.sort()) === canonical(stated.sort());
  return isAsDeclared ? undefined : refuse('malformed-plan', "the plan's evidence is not what the spec declares");
});
