import {
  type End,
  type Ending,
  isOpen,
  type Notice,
  type Outcome,
  type PullLink,
  type Result,
} from '../model/entry.ts';
import { type PlanRef, shortId } from '../model/layout.ts';
import { countOperations, type LeftOut, type Plan } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Role } from '../model/settings.ts';
import { tallyOf, type UnattendedResult } from '../model/summary.ts';
import { blocks, bullets, fit, link, more, type Part, type Room, sentences } from './markdown.ts';
import { outcomeTable, worstFirst } from './outcomes.ts';
import { secondConfirmation } from './plan/answers.ts';
import { irreversible, needsAttention, untrusted } from './plan/sections.ts';
import { describeAuthority, resultRemarks } from './result.ts';
import { clip, code, inert, literal } from './text.ts';
import { effect, number, plural, safeName, tallied, time } from './words.ts';

/** A message is written once, against this, and comes out as chat text and as Markdown. */
interface Medium {
  /** Outside text. */
  quote(text: string): string;
  /** A next step: our words, though a refusal may put a name or a path among them. */
  advice(text: string): string;
  list: Room;
  outcomes(outcomes: readonly Outcome[]): string;
}

const CHAT: Medium = {
  quote: (text) => clip(inert(text), 400),
  advice: (text) => clip(inert(text), 400),
  list: { items: 10, characters: 1500 },
  outcomes: (outcomes) =>
    listed(worstFirst(outcomes), CHAT, ({ status, op, key, reason }) =>
      clip(`${status}: ${op} ${inert(literal(key))}${reason ? ` (${inert(reason)})` : ''}`, 250),
    ),
};

const FORGE: Medium = {
  quote: (text) => code(text, 1000),
  advice: (text) =>
    clip(text, 400)
      .split(/`([^`]+)`/)
      .map((part, index) => (index % 2 === 0 && /^(?:[a-z ,;']|[.:](?: |$))*$/i.test(part) ? part : ` ${code(part)} `))
      .join('')
      .replace(/ +(?=[ ,;.]|$)/g, ''),
  list: { items: 50, characters: 15_000 },
  outcomes: (outcomes) => outcomeTable(outcomes, { items: 30, characters: 18_000 }, 120),
};

function listed<T>(items: readonly T[], { list }: Medium, render: (item: T) => string): string {
  const shown = fit(items, list, render);
  return bullets([...shown, more(items, shown)]);
}

function compose(title: string, body: (medium: Medium) => Part[]): Notice {
  const text = body(CHAT).filter(Boolean).join('\n');
  return { title, text, markdown: blocks(`**${title.replaceAll('_', '\\_')}**`, ...body(FORGE)) };
}

/** A comment where there is a pull request, or else an issue. */
function placed(pull: PullLink | undefined, marker: string, open: boolean): Partial<Notice> {
  return pull ? { pull: pull.number, url: pull.url } : { issue: { marker, open } };
}

function named({ spec, id }: PlanRef): string {
  return `Plan ${shortId(id)} for ${safeName(spec)}`;
}

export function proposalNotice(plan: Plan, ref: PlanRef): Notice {
  const { operations, target, expiresAt, approval } = plan;
  const marked = operations.filter(needsAttention).length;
  const risk = sentences(
    irreversible(plan),
    secondConfirmation(plan, ref.id),
    untrusted(plan),
    marked > 0 && `Marked for a closer look: ${plural(marked, 'operation')}.`,
  );
  const how = approval.forge === 'git' ? `Run \`writepath approve ${shortId(ref.id)}\`` : 'Merge the pull request';
  return compose(`${named(ref)} waits for approval`, ({ quote }) => [
    `Effect: ${effect(countOperations(operations))} on ${quote(target.address)}, acting as ${quote(target.actsAs)}.`,
    `Risk: ${risk || 'a later plan can undo these changes.'}`,
    `${how} by ${time(expiresAt)} to approve. Doing nothing writes nothing.`,
  ]);
}

export function resultNotice(result: Result): Notice {
  const { plan, authority, outcomes } = result;
  const tally = tallyOf(outcomes);
  const id = shortId(plan.id);
  const notice = compose(`${named(plan)}: ${tallied(tally)}`, (medium) => [
    `${describeAuthority(authority, medium.quote)}.`,
    ...resultRemarks(result, medium.quote),
    medium.outcomes(outcomes),
    outcomes.some(isOpen) && `Nothing is sent again by itself. \`writepath verify ${id}\` reads the target again.`,
    tally.skipped > 0 && 'What was skipped comes back in the next plan, if it is still wanted.',
    authority.tier !== 'confirm' && `To take it back: \`writepath undo ${id}\``,
  ]);
  return { ...notice, ...placed(authority.pull, `result-${plan.id}`, true) };
}

export function findingNotice(plan: PlanRef, open: Outcome[], pull?: PullLink): Notice {
  const notice =
    open.length === 0
      ? compose(`${named(plan)} has nothing open any more`, () => ['Each open operation was verified or dismissed.'])
      : compose(`${named(plan)} left ${plural(open.length, 'operation')} open`, (medium) => [
          'The target may not hold what was planned, and nothing is sent again by itself.',
          medium.outcomes(open),
          `Look at these records in the target. \`writepath verify ${shortId(plan.id)}\` reads them again, and closes those that match.`,
        ]);
  return {
    ...notice,
    markdown: blocks(notice.markdown, pull && `${link(`Pull request ${pull.number}`, pull.url)} approved the plan.`),
    ...(pull && { url: pull.url }),
    issue: { marker: `finding-${plan.id}`, open: open.length > 0 },
  };
}

function refusalBody({ code: refusalCode, reason, keys = [], next }: Refusal, medium: Medium): Part[] {
  return [
    `Reason (\`${refusalCode}\`): ${medium.quote(reason)}`,
    listed(keys, medium, (key) => medium.quote(literal(key))),
    `Next step: ${medium.advice(next)}`,
  ];
}

export function refusalNotice(
  { spec, role, plan, pull }: { spec: string; role: Role; plan?: PlanRef; pull?: PullLink },
  refusal: Refusal | null,
): Notice {
  const subject = plan ? named(plan) : `The ${role} job for ${safeName(spec)}`;
  const notice = refusal
    ? compose(`${subject} is ${refusal.final ? 'refused' : 'held up'}: ${refusal.code}`, (medium) => [
        ...refusalBody(refusal, medium),
        !refusal.final && 'Each run asks again, and says so when this clears.',
      ])
    : compose(`${subject} is no longer held up`, () => ['The reason for the refusal has gone.']);
  const marker = plan ? `refusal-${plan.id}` : `refusal-${role}-${safeName(spec)}`;
  return { ...notice, ...placed(pull, marker, refusal !== null) };
}

const ENDINGS: Record<Ending, string> = {
  rejected: 'was rejected',
  superseded: 'was superseded',
  expired: 'has expired',
  cancelled: 'was cancelled',
  refused: 'was refused',
};

export function endNotice({ plan, as, reason, refusal }: End, pull?: PullLink): Notice {
  const notice = compose(`${named(plan)} ${ENDINGS[as]}`, (medium) => [
    ...(refusal ? refusalBody(refusal, medium) : [`Reason: ${medium.quote(reason)}`]),
    'Nothing is written for it from now on, even if it is merged again.',
  ]);
  // The marker is the one of a refusal that held the plan up, so that no issue outlives its plan unexplained.
  return { ...notice, ...placed(pull, `refusal-${plan.id}`, as === 'refused') };
}

export function digestNotice(spec: string, results: UnattendedResult[]): Notice {
  const total = results.flatMap(({ tally }) => Object.values(tally)).reduce((sum, count) => sum + count, 0);
  const notice = compose(`Digest for ${safeName(spec)}: ${plural(total, 'operation')} without approval`, (medium) => [
    listed(
      results,
      medium,
      ({ plan, tier, at, tally }) => `${time(at)}, \`${shortId(plan.id)}\` (${tier}): ${tallied(tally)}`,
    ),
    '`writepath show <plan>` gives the values, and `writepath undo <plan>` takes a plan back.',
  ]);
  return { ...notice, issue: { marker: `digest-${safeName(spec)}`, open: true } };
}

export function waitingComment(count: number): string {
  const waits = count === 1 ? '1 newer change waits' : `${number(count)} newer changes wait`;
  return `${waits} behind this plan, for the next one. To review everything together, comment \`/replan\`.`;
}

export function unknownKeysComment(count: number): string {
  return `This plan has no operation for ${count} of the keys after \`/drop\`. Write a key as the review shows it, in double quotes if it has spaces.`;
}

export function correctionsNotice(spec: string, corrected: readonly LeftOut[]): Notice {
  const notice =
    corrected.length === 0
      ? compose(`${safeName(spec)} has no corrections any more`, () => ['The evidence and the target agree again.'])
      : compose(`${safeName(spec)} leaves ${plural(corrected.length, 'corrected record')} alone`, (medium) => [
          listed(corrected, medium, ({ key, reason }) => `${medium.quote(literal(key))}: ${medium.quote(reason)}`),
          'Bring the evidence in line to settle this. To overwrite corrections, set `records.onCorrection: propose`.',
        ]);
  return { ...notice, issue: { marker: `corrections-${safeName(spec)}`, open: corrected.length > 0 } };
}
