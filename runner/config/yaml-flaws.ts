import { type Document, isMap, isNode, visit } from 'yaml';

export const DEEPEST = 64;
const MOST_KEYS = 1000;

export const TOO_DEEP = `there are more than ${DEEPEST} levels of nesting`;
export const QUOTE_IT =
  "put single quotes around a value that starts with a sign or a quote, or holds ': ', ' #' or braces";
export const KEEP_DATA_OUT = 'keep data in a file of its own, and read it as evidence';

/** The library's own messages can quote the file, and the file can hold a pasted secret. */
const SYNTAX: Readonly<Record<string, [message: string, fix: string]>> = {
  TAB_AS_INDENT: ['this line is indented with a tab', 'indent with spaces'],
  BAD_INDENT: ['this line is indented wrongly, or a bracket above it is open', 'line it up with its neighbours'],
  MULTIPLE_DOCS: ['a second document starts here', 'give each its own file'],
  BAD_DQ_ESCAPE: ['YAML does not know this escape', 'use single quotes, in which a backslash is plain'],
  MISSING_CHAR: ['a quote, bracket, comma or colon is missing here', `add it, or ${QUOTE_IT}`],
  RESOURCE_EXHAUSTION: [TOO_DEEP, 'flatten it'],
};

interface Flaw {
  offset: number;
  message: string;
  fix: string;
  /** The rest of the file still means what its author thinks, so it is worth checking too. */
  readable?: boolean;
}

function syntaxFlaws({ errors }: Document, text: string): Flaw[] {
  // Text that was copied from a web page. The parser trips over it some lines later.
  const unseen = errors.length > 0 ? text.search(/^[ -]*\u00A0|:\u00A0/m) : -1;
  if (unseen >= 0) return [{ offset: unseen, message: 'this line has a no-break space', fix: 'type a plain space' }];
  // One error upsets the lines after it, and only a tab is known to be a cause of its own.
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  return (tabs.length > 0 ? tabs : errors.slice(0, 1)).map(({ code, pos: [offset] }) => {
    const [message, fix] = SYNTAX[code] ?? ['this is not valid YAML', `check the indentation, or ${QUOTE_IT}`];
    return { offset, message, fix };
  });
}

/** What is wrong with a document as YAML. */
export function flawsIn(document: Document, text: string): Flaw[] {
  const flaws = syntaxFlaws(document, text);
  if (flaws.length > 0) return flaws;
  const add = (node: unknown, message: string, fix: string, readable = false) =>
    flaws.push({ offset: (isNode(node) && node.range?.[0]) || 0, message, fix, readable });
  visit(document, (_key, node, ancestors) => {
    if (ancestors.length > 2 * DEEPEST) {
      add(node, TOO_DEEP, 'flatten it');
      return visit.BREAK;
    }
    // YAML would drop the `!` of `! row.active`, and so turn the condition round.
    if (isNode(node) && node.tag !== undefined && node.tag !== 'tag:yaml.org,2002:str') {
      add(node, 'YAML takes a leading `!` for a tag', 'put single quotes around the value');
    }
    if (!isMap(node)) return undefined;
    if (node.items.length > MOST_KEYS) add(node, `this mapping has more than ${MOST_KEYS} keys`, KEEP_DATA_OUT);
    const seen = new Set<string>();
    for (const { key } of node.items) {
      if (seen.has(String(key))) add(key, 'this key occurs twice in its mapping', 'remove one of the two', true);
      seen.add(String(key));
    }
    return undefined;
  });
  return flaws;
}
