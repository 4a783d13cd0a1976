/**
 * Keeps outside text inert and visible. Format 1 rests on these bytes, so the character ranges are spelt out:
 * Unicode property classes change with the version of Node.
 */

const UNSEEN_RANGES = [
  '0-1f 7f-a0 ad 34f 61c 115f-1160 1680 17b4-17b5 180b-180f 2000-200f 2028-202f 205f-206f 2800 3000 3164',
  'd800-dfff fdd0-fdef fe00-fe0f feff ffa0 fff0-fffc fffe-ffff 13430-1343f 1bca0-1bca3 1d173-1d17a e0000-e0fff',
].join(' ');
const UNSEEN = new RegExp(`[${UNSEEN_RANGES.replace(/[0-9a-f]+/g, '\\u{$&}').replaceAll(' ', '')}]`, 'gu');
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** What a workflow's log takes as a command. A lone colon counts, since the caller may put another after it. */
const LOG_COMMAND = /:(?=:|$)(?<=^ *:)|(?<=##)\[/g;

/**
 * One character of each thing that a forge acts on in raw text: references, mentions, `[skip ci]` and hidden markers.
 * A squash copies the description into a commit message, where a code span protects nothing.
 */
const FORGE_SYNTAX =
  /#(?=[\d[])|!(?=\d)|(?<=gh)-(?=\d)|(?<=issues|pulls?)\/(?=\d)|(?<![a-z\d])@|\[(?= *(?:skip|no|ci|actions)\b)|(?<=skip)-(?=checks)|<(?=!--)/gi;
const INLINE_SYNTAX = new RegExp(`[$&*:<>@[\\\\\\]_\`|~]|(?<=www)\\.|${FORGE_SYNTAX.source}`, 'gi');
const BLOCK_SYNTAX = new RegExp(`[&<>]|${FORGE_SYNTAX.source}`, 'gi');

function escaped(character: string): string {
  const units = character.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return SHORT_ESCAPES[character] ?? units.join('');
}

/** One line, with control, bidi and invisible characters written as escapes. */
export function visible(text: string): string {
  return text.replace(UNSEEN, escaped);
}

/** One line that a terminal or a workflow's log shows and does not obey. */
export function inert(text: string): string {
  return visible(text).replace(LOG_COMMAND, escaped);
}

/** The same JSON, with what a terminal or a workflow's log would act on written as escapes. */
export function inertJson(json: string): string {
  return json.replace(/[\u007f-\u009f\u200b-\u200f\u2028-\u202e\u2066-\u2069]|#(?=#\[)/g, escaped);
}

export function quoted(text: string): string {
  return visible(JSON.stringify(text));
}

/** A line of a longer text: as it is, or as a JSON string where the eye would miss something. */
export function literalLine(text: string): string {
  const looksQuoted = text.startsWith('"') && text.endsWith('"');
  return looksQuoted || text.endsWith(' ') || text.search(UNSEEN) >= 0 ? quoted(text) : text;
}

/** The text as it is, or as a JSON string. No two texts give the same result. */
export function literal(text: string): string {
  return /^(?::?$| |::)|##\[| {2}/.test(text) ? quoted(text) : literalLine(text);
}

/** The start of the text, never ending in half a character. */
function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1)}…`;
}

/** Hexadecimal, since `&#35;` would itself read as a reference to an issue. */
function entity(character: string): string {
  return `&#x${character.charCodeAt(0).toString(16)};`;
}

function span(line: string): string {
  if (!/[`|]|^ | $|^$/.test(line) && line.search(FORGE_SYNTAX) < 0) return `\`${line}\``;
  // Parsers look for addresses after they have decoded entities, and only a tag keeps the halves apart.
  const html = line.replace(INLINE_SYNTAX, (found) => ('@:.'.includes(found) ? '<wbr>' : '') + entity(found));
  return `<code>${html}</code>`;
}

/**
 * Outside text for a Markdown table or paragraph. Forges link nothing inside code. With a limit, the result is at most
 * about three times that long, and a cut is marked outside the code, where no value can fake it.
 */
export function code(text: string, limit = Number.POSITIVE_INFINITY): string {
  const line = visible(text);
  let shown = head(line, limit);
  let markdown = span(shown);
  if (markdown.length > 3 * limit) {
    shown = head(line, Math.floor(limit / 4));
    markdown = span(shown);
  }
  return shown === line ? markdown : `${markdown}…`;
}

/** Lines that each start with `+`, `-` or a space, as a Markdown block. */
export function diffBlock(lines: readonly string[]): string {
  const text = lines.map(visible).join('\n');
  if (!text.includes('```') && text.search(FORGE_SYNTAX) < 0) return `\`\`\`diff\n${text}\n\`\`\``;
  return `<pre lang="diff"><code>${text.replace(BLOCK_SYNTAX, entity)}</code></pre>`;
}
