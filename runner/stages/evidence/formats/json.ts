import { parseJson } from '../../../model/data.ts';
import { InputError, messageOf } from '../../../model/errors.ts';
import { MOST, occursMoreThan, tooDeep, tooMany } from './limits.ts';
import { lineCounter } from './text.ts';
import type { Path, Tree } from './tree.ts';

const STRUCTURE = /"[^"\\]*(?:\\[\s\S]?[^"\\]*)*"?|[[\]{},]/g;

export function parseJsonFile(file: string, text: string): Tree {
  if (occursMoreThan(text, /[,[{]/g, MOST.jsonParts)) throw tooMany(file, 'commas and brackets', MOST.jsonParts);
  checkDepth(file, text);
  let lines: Map<string, number> | undefined;
  try {
    return {
      value: parseJson(text),
      lineAt(path) {
        lines ??= linesByPath(text);
        return lines.get(pathKey(path));
      },
    };
  } catch (error) {
    const [, cause = messageOf(error), offset] = /^(.*) at position (\d+)$/s.exec(messageOf(error)) ?? [];
    throw new InputError({
      file,
      line: offset === undefined ? undefined : lineCounter(text)(Number(offset)),
      message: text.trim() ? `this is not valid JSON: ${cause}` : 'the file is empty',
      fix: 'write one JSON value, with double quotes and without comments or a comma before a closing bracket',
    });
  }
}

/** Ahead of the parser, which recurses. */
function checkDepth(file: string, text: string): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === '\\');
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > MOST.depth)
      throw tooDeep(file, lineCounter(text)(at));
  }
}

function pathKey(path: Path): string {
  return JSON.stringify(path.map(String));
}

/** The line on which each member and element starts. The text is valid JSON. */
function linesByPath(text: string): Map<string, number> {
  const lineAt = lineCounter(text);
  const lines = new Map([[pathKey([]), 1]]);
  // A null stands for a member whose name comes next.
  const path: (string | number | null)[] = [];
  const space = /\s*/y;
  for (const { 0: token, index } of text.matchAll(STRUCTURE)) {
    const last = path.at(-1);
    if (token === ']' || token === '}') path.pop();
    else if (token === '[' || token === '{') path.push(token === '[' ? 0 : null);
    else if (token === ',') path[path.length - 1] = typeof last === 'number' ? last + 1 : null;
    else if (last === null) {
      path[path.length - 1] = JSON.parse(token) as string;
      lines.set(pathKey(path as Path), lineAt(index));
    }
    if (token === '[' || (token === ',' && typeof last === 'number')) {
      space.lastIndex = index + 1;
      space.test(text);
      lines.set(pathKey(path as Path), lineAt(space.lastIndex));
    }
  }
  return lines;
}
