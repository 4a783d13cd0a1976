import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { InputError, type Mistake, type SpecMistake } from '../model/errors.ts';
import { DEEPEST, flawsIn, KEEP_DATA_OUT, QUOTE_IT, TOO_DEEP } from './yaml-flaws.ts';

export type Path = SpecMistake['path'];

export const LARGEST_FILE = 256 * 1024;
const MOST_VALUES = 20_000;
const MOST_MISTAKES = 100;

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
    const source = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    this.#document = parseDocument(source, {
      lineCounter: this.#lines,
      prettyErrors: false,
      schema: 'core',
      merge: true,
      resolveKnownTags: false,
      logLevel: 'error',
      // The library's own check takes quadratic time.
      uniqueKeys: false,
    });
    const flaws = flawsIn(this.#document, source);
    this.#flaws = flaws
      .map(({ offset, message, fix }) => ({ file, line: this.#lines.linePos(offset).line, message, fix }))
      .filter(({ line }, at, all) => line !== all[at - 1]?.line)
      .slice(0, MOST_MISTAKES);
    if (flaws.some(({ readable }) => !readable)) throw new InputError(this.placed([]));
    this.value = this.#plain(this.#expanded(), []);
  }

  /** The mistakes with their lines, in the file's order. */
  placed(mistakes: readonly SpecMistake[]): Mistake[] {
    const all = mistakes.slice(0, MOST_MISTAKES).map(({ path, message, fix }) => ({
      file: this.file,
      line: this.#find(path).line,
      message,
      fix,
    }));
    const distinct = new Map(
      [...this.#flaws, ...all].map((mistake) => [`${mistake.line} ${mistake.message}`, mistake]),
    );
    const sorted = [...distinct.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    const more = mistakes.length - all.length;
    return more > 0
      ? [...sorted, { file: this.file, message: `${more} more mistakes`, fix: 'correct those above first' }]
      : sorted;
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
    if (path.length > DEEPEST) throw this.#refusal(path, TOO_DEEP, 'flatten it');
    this.#values += typeof value === 'string' ? 1 + value.length / 100 : 1;
    if (this.#values > MOST_VALUES)
      throw this.#refusal([], 'there are too many values, or aliases repeat too much', KEEP_DATA_OUT);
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
  return new InputError({ file, message, fix: KEEP_DATA_OUT });
}
