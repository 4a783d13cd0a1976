import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { type Data, isMap as isDataMap, parseJson } from '../../../model/data.ts';
import { InputError } from '../../../model/errors.ts';
import { MOST, tooDeep, tooMany } from './limits.ts';
import type { Tree } from './tree.ts';

export function parseYamlFile(file: string, text: string, whenEmpty?: Data): Tree {
  const lines = new LineCounter();
  const lineOf = (node: unknown) => (isNode(node) && node.range ? lines.linePos(node.range[0]).line : undefined);
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false });
  const documents = [...composer.compose(tokens(file, text, lines))];
  const problems = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]).slice(0, MOST.mistakes);
  if (problems.length > 0) {
    throw new InputError(
      problems.map(({ pos, message }) => ({
        file,
        line: lines.linePos(pos[0]).line,
        message: `this is not valid YAML: ${message}`,
        fix: 'indent with spaces, and put quotes around text that starts with a sign or holds a colon',
      })),
    );
  }
  const [document, second] = documents.filter(({ contents }) => !(isScalar(contents) && contents.source === ''));
  if (!document && whenEmpty) return { value: whenEmpty, lineAt: () => undefined };
  if (!document) throw new InputError({ file, message: 'the file is empty', fix: 'write `[]` for an empty list' });
  if (second) {
    const fix = 'join the documents into one list';
    throw new InputError({ file, line: lineOf(second.contents), message: 'a second document starts here', fix });
  }
  return { value: toData(file, text, document.contents, lineOf), lineAt: (path) => lineOf(document.getIn(path, true)) };
}

/** Fed piece by piece, so that deep nesting is refused before anything recurses into it. */
function* tokens(file: string, text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MOST.depth + 2) throw tooDeep(file, lines.lineStarts.length);
  }
  yield* parser.end();
}

/** A number stays text unless it reads back as it was typed: `01067`, `1e5` and `1.10` are codes as often as not. */
function fromScalar({ value, source = '' }: Scalar): Data {
  if (typeof value !== 'number') return value as Data;
  return /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(source) ? parseJson(source) : source;
}

/** As in `colour: #ff0000` or `room: Hall #2`. */
function isCutOff(text: string, { source, range }: Scalar): boolean {
  const comment = source === '' ? /[ \t]*#\S/y : /[ \t]*#\d/y;
  comment.lastIndex = range?.[1] ?? 0;
  return comment.test(text);
}

function toData(file: string, text: string, top: unknown, lineOf: (node: unknown) => number | undefined): Data {
  const anchors = new Map<string, { data: Data; size: number; height: number }>();
  let [values, aliased, deepest] = [0, 0, 0];

  function refuse(node: unknown, message: string, fix: string): never {
    throw new InputError({ file, line: lineOf(node), message, fix });
  }

  function convert(node: unknown, depth: number): Data {
    if (isAlias(node)) {
      const { data, size, height } =
        anchors.get(node.source) ?? refuse(node, `no anchor ends before *${node.source}`, 'put quotes around text');
      values += size;
      aliased += size;
      deepest = Math.max(deepest, depth + height);
      if (aliased > MOST.aliased) throw tooMany(file, 'values repeated by aliases', MOST.aliased);
      if (deepest > MOST.depth) throw tooDeep(file, lineOf(node));
      return data;
    }
    const [valuesBefore, deepestBefore] = [values++, deepest];
    deepest = depth;
    let data: Data = null;
    if (isScalar(node) && node.type === 'PLAIN' && node.comment && isCutOff(text, node)) {
      refuse(node, 'part of this value reads as a comment', 'put quotes around the value, or a space after the #');
    }
    if (isScalar(node)) data = fromScalar(node);
    if (isSeq(node)) data = node.items.map((item) => convert(item, depth + 1));
    if (isMap(node)) data = fromMap(node, depth + 1);
    // Long text counts for more, since each repeat of it is copied into the plan.
    if (typeof data === 'string') values += Math.floor(data.length / 100);
    const anchor = (node as Node | null)?.anchor;
    if (anchor) anchors.set(anchor, { data, size: values - valuesBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return data;
  }

  function fromMap({ items }: YAMLMap, depth: number): Data {
    const own = new Map<string, Data>();
    const merged: Data[] = [];
    for (const { key, value } of items) {
      if (!isScalar(key)) refuse(key, 'a key must be text', 'put quotes around it');
      const name = key.source ?? '';
      if (own.has(name)) refuse(key, `the key \`${name}\` is repeated`, 'remove one, or start a new record with `- `');
      if (name !== '<<' || key.type !== 'PLAIN') own.set(name, convert(value, depth));
      else for (const base of [convert(value, depth)].flat()) merged.push(base);
    }
    if (merged.length === 0) return Object.fromEntries(own);
    const inherited = merged
      .reverse()
      .flatMap((base) =>
        isDataMap(base) ? Object.entries(base) : refuse(items[0]?.key, '`<<` takes maps', 'name one'),
      );
    return Object.fromEntries([...inherited, ...own]);
  }

  return convert(top, 0);
}
