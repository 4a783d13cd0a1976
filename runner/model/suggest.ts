/** Edits between two words, where swapping neighbours counts as one. */
function distance(a: string, b: string): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = Number(above[j - 1]) + Number(a[i - 1] !== b[j - 1]);
      const swapped = i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? Number(twoAbove[j - 2]) + 1 : replaced;
      row.push(Math.min(replaced, swapped, Number(above[j]) + 1, Number(row[j - 1]) + 1));
    }
    [twoAbove, above] = [above, row];
  }
  return Number(above[b.length]);
}

const LONGEST_NAME = 64;
const LISTED = 20;

function bare(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

/** The known name that a misspelt one most likely means. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  let [best, least]: [string | undefined, number] = [undefined, Math.min(name.length, name.length > 5 ? 3 : 2)];
  for (const candidate of known) {
    const edits = candidate.length > LONGEST_NAME ? least : distance(bare(name), bare(candidate));
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** The fix for a name that is not among the known ones. */
export function suggest(name: string, known: readonly string[]): string {
  const meant = nearest(name, known);
  if (meant !== undefined) return `did you mean \`${meant}\`?`;
  if (known.length === 0) return 'remove it';
  const more = known.length > LISTED ? ` and ${known.length - LISTED} more` : '';
  const listed = known.slice(0, LISTED).map((one) => one.slice(0, LONGEST_NAME));
  return `use one of: ${listed.join(', ')}${more}`;
}
