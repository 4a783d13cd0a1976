import { shortId } from '../model/layout.ts';
import { countOperations, type Plan } from '../model/plan.ts';
import { blocks, fit, link, more, type Room, sentences } from './markdown.ts';
import { answers, warning } from './plan/answers.ts';
import { type Detail, IN_REVIEW, operationSections } from './plan/operations.ts';
import { attention, bindings, deadline, headline, leftOut, proposersClaim, terms } from './plan/sections.ts';
import { code } from './text.ts';
import { effect, safeName, time } from './words.ts';

/** GitHub takes 65,536 characters. These rooms and the text around them stay under 60,000. */
const FOR_OPERATIONS = 36_000;
const FOR_A_LIST: Room = { items: 10, characters: 3000 };
const FOR_A_LINE: Room = { items: 5, characters: 1200 };
const LONGEST_VALUE = 120;

/** The pull request's text. Like the review, it is fixed for format 1, since the gate renders it again. */
export function renderPull(
  plan: Plan,
  hash: string,
  reviewUrl: string | undefined,
): { title: string; description: string } {
  const title = `Apply ${safeName(plan.spec.name)}: ${effect(countOperations(plan.operations))} (${shortId(hash)})`;
  const description = blocks(
    headline(plan, LONGEST_VALUE),
    sentences(deadline(plan), `${link('review.md', reviewUrl)} has every value in full.`),
    warning(plan, hash),
    proposersClaim(plan, LONGEST_VALUE),
    attention(plan, FOR_A_LIST, LONGEST_VALUE),
    ...operationSections(plan, detailFor(plan)),
    leftOut(plan, FOR_A_LIST, LONGEST_VALUE),
    '### Your answer',
    answers(plan, hash),
    '### What an approval allows',
    terms(plan),
    origin(plan),
    `SHA-256 of \`plan.json\`: ${code(hash)}`,
  );
  return { title, description };
}

/** Each kind has its own share, so that no number of updates can push a delete out of sight. */
function detailFor({ operations }: Plan): Detail {
  const kinds = new Set(operations.map(({ op }) => op)).size;
  const characters = Math.floor(FOR_OPERATIONS / kinds);
  const usual = { items: 25, characters };
  return {
    room: { delete: { items: 100, characters }, append: usual, create: usual, update: usual },
    inner: { items: 100, characters: Math.floor(characters / 3) },
    limit: LONGEST_VALUE,
  };
}

function origin(plan: Plan): string {
  const { spec, evidence } = plan;
  const sources = fit(
    evidence,
    FOR_A_LINE,
    ({ name, trust, readAt }) => `${code(name, LONGEST_VALUE)} (${trust}, read ${time(readAt)})`,
  );
  return sentences(
    spec.description && `Purpose: ${code(spec.description, 3 * LONGEST_VALUE)}`,
    sources.length > 0 && `Evidence: ${sources.join(', ')}.`,
    more(evidence, sources, IN_REVIEW),
    bindings(plan, FOR_A_LINE, LONGEST_VALUE),
  );
}
