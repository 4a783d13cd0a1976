import type { Commit } from '../../model/repository.ts';
import { checkedId, failure } from './git.ts';
import type { Objects } from './objects.ts';

type Link = Omit<Commit, 'changes'>;

/** Past this many commits, starting git for the walk is quicker than reading them one by one. */
const SHORT_LINE = 24;

/** The commits that `to` has and `from` lacks, parents before children. */
export async function walk(
  objects: Objects,
  from: string | undefined,
  to: string,
  firstParent = false,
): Promise<Link[]> {
  const range = [checkedId(to), ...(from === undefined ? [] : [`^${checkedId(from)}`])];
  const line = await shortLine(objects, from, to);
  if (line && (firstParent || line.every(({ parents }) => parents.length < 2))) return line;
  // Given a folder, rev-list would simplify the history, and a merge could hide a commit.
  const command = ['rev-list', '--parents', '--topo-order', '--reverse', ...(firstParent ? ['--first-parent'] : [])];
  const lines = (await objects.git.run([...command, ...range, '--'])).split('\n').filter(Boolean);
  return lines.map((text) => text.split(' ')).map(([id = '', ...parents]) => ({ id, parents }));
}

export async function isAncestor(objects: Objects, ancestor: string, descendant: string): Promise<boolean> {
  return (await mergeBase(objects, ancestor, descendant, '--is-ancestor')) !== undefined;
}

/** The latest commit that both have. */
export async function mergeBase(
  objects: Objects,
  base: string,
  head: string,
  ...flags: string[]
): Promise<string | undefined> {
  if (await shortLine(objects, checkedId(base), checkedId(head))) return base;
  const result = await objects.git.attempt(['merge-base', ...flags, base, head]);
  // Exit code 1 is `merge-base` saying no.
  if (!result.ok && result.code !== 1) throw failure('merge-base', result);
  return result.ok ? result.stdout.trim() : undefined;
}

/** The first parents that lead from `to` back to `from`, oldest first, if a few of them do. Most ranges are such. */
async function shortLine(objects: Objects, from: string | undefined, to: string): Promise<Link[] | undefined> {
  const line: Link[] = [];
  for (let id: string | undefined = to; id !== from; id = line[0]?.parents[0]) {
    if (id === undefined || line.length === SHORT_LINE) return undefined;
    line.unshift({ id, parents: (await objects.commit(id)).parents });
  }
  return line;
}
