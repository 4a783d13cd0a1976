import { InputError, messageOf } from '../../../model/errors.ts';
import { JsonLimitError, parseJson } from '../../../model/exact-json.ts';
import { lineCounter } from './text.ts';
import type { Path, Tree } from './tree.ts';

const STRUCTURE = /"[^"\\]*(?:\\[\s\S]?[^"\\]*)*"?|[[\]{},]/g;

export function parseJsonFile(file: string, text: string): Tree {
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
    const line = offset === undefined ? undefined : lineCounter(text)(Number(offset));
    if (error instanceof JsonLimitError) {
      throw new InputError({ file, line, message: `this ${cause}`, fix: 'simplify it, or split it up' });
    }
    throw new InputError({
      file,
      line,
      message: text.trim() ? `this is not valid JSON: ${cause}` : 'the file is empty',
      fix: 'write one JSON value, with double quotes and without comments or a comma before a closing bracket',
    });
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
