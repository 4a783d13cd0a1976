import { isUtf8 } from 'node:buffer';
import type { LiveItem, Reader, Write } from '../../runner/model/adapter.ts';
import { InputError, ValueError } from '../../runner/model/errors.ts';
import type { Spec } from '../../runner/model/spec.ts';
import { pathOf } from './fields.ts';
import { filesIn, type Listing, Tree } from './tree.ts';

export const LARGEST_FILE = 10 * 1024 * 1024;
const MISTAKES_SHOWN = 20;

/** A file's text. Null for something that is there but is no record: not UTF-8, too large, or not a regular file. */
export type Content = string | null;

/** A folder or a branch, at one moment. */
export interface Files {
  listing: Listing;
  /** Why this path may never be read or written here. */
  forbids(path: string): string | undefined;
  /** Leaves out the paths at which there is nothing. */
  contents(paths: readonly string[]): Promise<Map<string, Content>>;
}

export function textOf(bytes: Buffer): Content {
  return isUtf8(bytes) ? bytes.toString() : null;
}

export function itemsAt(path: string, content: Content | undefined): LiveItem[] {
  return content === undefined ? [] : [{ id: path, item: { path, content } }];
}

export function aboutPath(path: string, problem: string): string {
  return `the path ${JSON.stringify(path.slice(0, 300))} ${problem}`;
}

export function filesReader(spec: Spec, look: () => Promise<Files>, close: () => Promise<void>): Reader {
  return {
    async list(keys) {
      const files = await look();
      const wanted = new Set(keys.map(pathOf));
      const tree = new Tree(files.listing);
      refuse(wanted, (path) => files.forbids(path) ?? tree.claim(path));

      // Only a delete can concern a file that the evidence does not name.
      const paths = spec.document.allow?.delete ? filesIn(files.listing, files.forbids) : wanted;
      const contents = await files.contents([...paths]);
      refuse(wanted, (path) => contents.get(path) === null && 'names a file that is not UTF-8 text of at most 10 MiB');
      return [...contents].flatMap(([path, content]) => itemsAt(path, content ?? undefined));
    },
    async read(addresses) {
      const files = await look();
      const paths = addresses.map(({ values }) => pathOf(values)).filter((path) => !files.forbids(path));
      return [...(await files.contents(paths))].flatMap(([path, content]) => itemsAt(path, content));
    },
    close,
  };
}

function refuse(paths: Iterable<string>, problemOf: (path: string) => string | false | undefined): void {
  const messages = [...paths].flatMap((path) => {
    const problem = problemOf(path);
    return problem ? [aboutPath(path, problem)] : [];
  });
  if (messages.length === 0) return;
  const more = messages.splice(MISTAKES_SHOWN).length;
  if (more > 0) messages.push(`${more} more paths cannot be written`);
  const fix = 'give the record another path, or move what is in its way';
  throw new InputError(messages.map((message) => ({ message, fix })));
}

/** The text that a create or an update stores, once `writeProblem` has passed it. */
export function contentOf({ changes }: Write): string {
  return String(changes.content);
}

/** The planner is not trusted to have checked, so the write half checks again. */
export function writeProblem(write: Write, files: Files): string | undefined {
  const path = pathOf(write.values);
  const problem = files.forbids(path) ?? (write.op === 'delete' ? undefined : contentProblem(write));
  return problem && aboutPath(path, problem);
}

export function vetContent(write: Write): void {
  const problem = contentProblem(write);
  if (problem) throw new ValueError(aboutPath(pathOf(write.values), problem), 'give it text of at most 10 MiB');
}

function contentProblem({ changes: { content } }: Write): string | undefined {
  if (typeof content !== 'string') return 'is given no content';
  if (/\p{Cs}/u.test(content)) return 'is given broken text, which UTF-8 cannot hold';
  return Buffer.byteLength(content) > LARGEST_FILE ? 'is given more than 10 MiB' : undefined;
}

/** The first reason why these writes cannot all be made. */
export function planProblem(writes: readonly Write[], files: Files): string | undefined {
  const tree = new Tree(files.listing);
  for (const write of writes) {
    const problem = writeProblem(write, files);
    if (problem) return problem;
    const path = pathOf(write.values);
    const obstacle = tree.claim(path);
    if (obstacle) return aboutPath(path, obstacle);
  }
  return undefined;
}
