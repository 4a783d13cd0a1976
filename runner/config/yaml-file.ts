import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, type Mistake, type SpecMistake } from '../model/errors.ts';

export type Path = SpecMistake['path'];

export const LARGEST_FILE = 256 * 1024;
const DEEPEST = 64;
const MOST_VALUES = 100_000;

const QUOTE_IT = "put single quotes around a value that starts with a sign or a quote, or holds ': ' or ' #'";

/** The library's own messages can quote the file, and the file can hold a pasted secret. */
const SYNTAX: Readonly<Record<string, [message: string, fix: string]>> = {
  TAB_AS_INDENT: ['this line is indented with a tab', 'indent with spaces'],
  BAD_INDENT: ['this line is indented wrongly, or a bracket above it is open', 'line it up with its neighbours'],
  DUPLICATE_KEY: ['this key occurs twice in its mapping', 'remove one of the two'],
  MULTIPLE_DOCS: ['a second document starts here', 'give each its own file'],
  BAD_DQ_ESCAPE: ['YAML does not know this escape', 'use single quotes, in which a backslash is plain'],
  MISSING_CHAR: ['a quote, bracket, comma or colon is missing here', `add it, or ${QUOTE_IT}`],
  RESOURCE_EXHAUSTION: [`there are more than ${DEEPEST} levels of nesting`, 'flatten it'],
};

/** A file of settings or a spec, as plain data that still knows where each part was written. */
export class YamlFile {
  readonly value: unknown;
  /** Mistakes that leave the rest readable. */
  readonly #flaws: Mistake[];
  readonly #lines = new LineCounter();
  readonly #document: Document;
  #values = 0;

  /** Throws an `InputError` when the text is not YAML. */
  constructor(
    readonly file: string,
    text: string,
  ) {
    if (text.length > LARGEST_FILE) throw tooLarge(file);
    if (/[\0\uFFFD]/.test(text)) throw new InputError({ file, message: 'this is not UTF-8', fix: 'save it as UTF-8' });
    this.#document = parseDocument(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), {
      lineCounter: this.#lines,
      prettyErrors: false,
      schema: 'core',
      merge: true,
      resolveKnownTags: false,
      logLevel: 'error',
    });
    const { errors } = this.#document;
    const found = errors.map(({ code, pos }): Mistake => {
      const [message, fix] = SYNTAX[code] ?? ['this is not valid YAML', `check the indentation, or ${QUOTE_IT}`];
      return { file, line: this.#lines.linePos(pos[0]).line, message, fix };
    });
    this.#flaws = found.filter((flaw, at) => flaw.line !== found[at - 1]?.line);
    const misread = errors.some(({ code }) => code !== 'DUPLICATE_KEY') || this.#findTags();
    if (misread) throw new InputError(this.placed([]));
    this.value = this.#plain(this.#expanded(), []);
  }

  /** The mistakes with their lines, in the file's order. */
  placed(mistakes: readonly SpecMistake[]): Mistake[] {
    const all = mistakes.map(({ path, message, fix }) => ({
      file: this.file,
      line: this.#find(path).line,
      message,
      fix,
    }));
    const distinct = new Map(
      [...this.#flaws, ...all].map((mistake) => [`${mistake.line} ${mistake.message}`, mistake]),
    );
    return [...distinct.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  /** A scalar as it was typed: `1.10`, and not 1.1. */
  sourceAt(path: Path): string | undefined {
    const { node } = this.#find(path);
    return isScalar(node) ? node.source : undefined;
  }

  #lineOf(node: unknown): number | undefined {
    return isNode(node) && node.range ? this.#lines.linePos(node.range[0]).line : undefined;
  }

  /** The line is that of the path's last key, or of as much of the path as exists. */
  #find(path: Path): { node: unknown; line: number } {
    let node: unknown = this.#document.contents;
    let line = this.#lineOf(node) ?? 1;
    for (const step of path) {
      const pair = isMap(node) ? node.items.findLast(({ key }) => String(key) === String(step)) : undefined;
      const next = isSeq(node) ? node.items[Number(step)] : pair?.value;
      line = this.#lineOf(pair?.key ?? next) ?? line;
      node = isAlias(next) ? next.resolve(this.#document) : next;
    }
    return { node, line };
  }

  /** YAML takes the `!` of `! row.active` for a tag and drops it, which would turn the condition round. */
  #findTags(): boolean {
    const before = this.#flaws.length;
    visit(this.#document, {
      Node: (_key, node) => {
        const tagged = node.tag !== undefined && node.tag !== 'tag:yaml.org,2002:str';
        if (!tagged) return;
        const message = 'YAML takes a leading `!` for a tag';
        this.#flaws.push({
          file: this.file,
          line: this.#lineOf(node),
          message,
          fix: 'put single quotes around the value',
        });
      },
    });
    return this.#flaws.length > before;
  }

  #expanded(): unknown {
    try {
      return this.#document.toJS({ maxAliasCount: 1000 });
    } catch {
      throw this.#refusal(
        [],
        'an alias has no anchor above it, or aliases repeat too much',
        `write it out, or ${QUOTE_IT}`,
      );
    }
  }

  #refusal(path: Path, message: string, fix: string): InputError {
    return new InputError(this.placed([{ path, message, fix }]));
  }

  /** A copy in which nothing is shared, and which JSON holds without loss. */
  #plain(value: unknown, path: Path): unknown {
    if (path.length > DEEPEST)
      throw this.#refusal(path, `there are more than ${DEEPEST} levels of nesting`, 'flatten it');
    this.#values += typeof value === 'string' ? 1 + value.length / 20 : 1;
    if (this.#values > MOST_VALUES) throw this.#refusal([], 'aliases repeat too much', 'use fewer');
    if (/\p{Surrogate}/u.test(`${path.at(-1)} ${typeof value === 'string' ? value : ''}`)) {
      throw this.#refusal(path, 'an escape here is half of a Unicode character', 'write the character itself');
    }
    if (typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return this.sourceAt(path) ?? '';
    if (Array.isArray(value)) return value.map((item, index) => this.#plain(item, [...path, index]));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#plain(item, [...path, key])]));
  }
}

export function tooLarge(file: string): InputError {
  const message = `the file is larger than ${LARGEST_FILE / 1024} KiB`;
  return new InputError({ file, message, fix: 'keep data in a file of its own, and read it as evidence' });
}
