import type { Runtime } from '../command.ts';

/** `unasked`: there is no terminal, or the person gave `--yes`. */
export type Consent = 'given' | 'withheld' | 'unasked';

/** Shows the review and asks. Only a yes will do or, with `expected`, only that very answer. */
export async function askConsent(
  { ask }: Runtime,
  { yes }: { yes?: boolean },
  review: string,
  question: string,
  expected?: string,
): Promise<Consent> {
  if (yes || !ask) return 'unasked';
  const answer = (await ask(expected === undefined ? `${question} [y/N]` : question, review)).trim();
  const isGiven = expected === undefined ? /^y(es)?$/i.test(answer) : answer === expected;
  return isGiven ? 'given' : 'withheld';
}

/** Whoever was not asked has not seen the review yet. */
export function withReview(consent: Consent, review: string, text: string): string {
  return consent === 'unasked' ? `${review}\n\n${text}` : text;
}
