import type { Commit, FileChange, TreeEntry } from '../../model/repository.ts';
import { checkedId, type Git } from './git.ts';

/** Plumbing, which ignores the user's diff and log settings. */
const DIFF_TREE = ['diff-tree', '-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];

function within(folder: string | undefined): string[] {
  return folder && folder !== '.' ? ['--', `:(literal)${folder.replace(/\/?$/, '/')}`] : ['--'];
}

export async function list(git: Git, commit: string, folder?: string): Promise<TreeEntry[]> {
  const output = await git.run(['ls-tree', '-r', '-z', checkedId(commit), ...within(folder)]);
  const entries = [...output.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
  return entries.map(([, mode = '', blob = '', path = '']) => ({ path, mode, blob }));
}

export async function diff(git: Git, from: string | undefined, to: string, folder?: string): Promise<FileChange[]> {
  if (from === undefined) return (await list(git, to, folder)).map((entry) => ({ ...entry, status: 'added' }));
  if (checkedId(from) === checkedId(to)) return [];
  return parseChanges(await git.run([...DIFF_TREE, from, to, ...within(folder)])).get('') ?? [];
}

export async function history(
  git: Git,
  from: string | undefined,
  to: string,
  { folder, firstParent }: { folder?: string; firstParent?: boolean },
): Promise<Commit[]> {
  const range = [checkedId(to), ...(from === undefined ? [] : [`^${checkedId(from)}`])];
  if (from === to) return [];
  // Given the folder, rev-list would simplify the history, and a merge could hide a commit.
  const walk = ['rev-list', '--parents', '--topo-order', '--reverse', ...(firstParent ? ['--first-parent'] : [])];
  const lines = (await git.run([...walk, ...range, '--'])).split('\n').filter(Boolean);
  if (lines.length === 0) return [];
  const input = lines.map((line) => `${line.split(' ', 2).join(' ')}\n`).join('');
  const changes = parseChanges(await git.run([...DIFF_TREE, '--stdin', '--root', ...within(folder)], { input }));
  return lines.flatMap((line) => {
    const [id = '', ...parents] = line.split(' ');
    return folder && !changes.has(id) ? [] : [{ id, parents, changes: changes.get(id) ?? [] }];
  });
}

/** Changes by the commit that heads them. A diff of two trees has no heading. */
function parseChanges(output: string): Map<string, FileChange[]> {
  let current: FileChange[] = [];
  const byCommit = new Map([['', current]]);
  const records = output.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0|(\w+)\0/g);
  for (const [, mode = '', blob = '', letter, path = '', commit] of records) {
    if (commit) {
      current = [];
      byCommit.set(commit, current);
    } else {
      current.push({ path, status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified', mode, blob });
    }
  }
  return byCommit;
}
