interface Part {
  name: string;
  first: number;
  last: number;
  words?: string[];
}

const PARTS: Part[] = [
  { name: 'minute', first: 0, last: 59 },
  { name: 'hour', first: 0, last: 23 },
  { name: 'day of the month', first: 1, last: 31 },
  { name: 'month', first: 1, last: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', first: 0, last: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

function fits(term: string, { first, last, words = [] }: Part): boolean {
  const [whole, from, to, step = 1] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(term) ?? [];
  const numberOf = (text: string) => (/^\d+$/.test(text) ? Number(text) : first + words.indexOf(text.toLowerCase()));
  const [low, high] = from === undefined ? [first, last] : [numberOf(from), numberOf(to ?? from)];
  return whole !== undefined && first <= low && low <= high && high <= last && Number(step) >= 1;
}

/** What is wrong with a schedule, by the rules of GitHub Actions: five parts, and no `@daily`. */
export function cronFault(schedule: string): string | undefined {
  const texts = schedule.trim().split(/ +/);
  if (texts.length !== PARTS.length) return 'does not have five parts';
  const bad = PARTS.find((part, at) => !texts[at]?.split(',').every((term) => fits(term, part)));
  return bad && `has a ${bad.name} that is not within ${bad.first}-${bad.last}`;
}
