import { resolve } from 'node:path';
import type { Environment } from '../../model/environment.ts';
import { InputError, OutageError } from '../../model/errors.ts';
import type { Repository } from '../../model/repository.ts';
import { repositoryName } from './address.ts';
import { writeCommit } from './commit.ts';
import { checkedId, complaint, failure, Git, isObjectId } from './git.ts';
import { Objects } from './objects.ts';
import { refusesRewind } from './probe.ts';
import { Remote } from './remote.ts';
import { diff, history, list } from './trees.ts';

export async function openRepository(cwd: string, environment: Environment): Promise<Repository> {
  const { root, shallowFile } = await locate(new Git(cwd, environment));
  const git = new Git(root, environment);
  const objects = new Objects(git);
  const remote = new Remote(git, objects, shallowFile);

  /** Exit code 1 is `merge-base` saying no. */
  async function mergeBase(...operands: string[]): Promise<string | undefined> {
    const result = await git.attempt(['merge-base', ...operands]);
    if (!result.ok && result.code !== 1) throw failure('merge-base', result);
    return result.ok ? result.stdout.trim() : undefined;
  }

  const repository: Repository = {
    root,
    name: async () => repositoryName(await remote.url()),
    url: () => remote.url(),
    fetch: () => remote.fetch(),
    knownTips: () => remote.knownTips(),
    async read(name) {
      const object = await objects.read(name);
      return object?.type === 'blob' ? object.content : undefined;
    },
    async parents(commit) {
      const object = await objects.read(checkedId(commit));
      if (object?.type !== 'commit') throw new OutageError('forge', `this clone has no commit ${commit}`);
      const lines = /^tree \w+\n((?:parent \w+\n)*)/.exec(object.content.toString('latin1'))?.[1];
      return lines?.match(/(?<=^parent )\w+/gm) ?? [];
    },
    objectId: async (commit, path) => (await objects.read(`${checkedId(commit)}:${path}`))?.id,
    list: (commit, folder) => list(git, commit, folder),
    diff: (from, to, folder) => diff(git, from, to, folder),
    async branchChanges(base, head) {
      await remote.ensureHistory();
      return (await remote.obtain(head)) ? diff(git, await mergeBase(checkedId(base), head), head) : [];
    },
    async history(from, to, options = {}) {
      await remote.ensureHistory();
      return history(git, from, to, options);
    },
    async isAncestor(ancestor, descendant) {
      await remote.ensureHistory();
      if (!isObjectId(ancestor) || !(await objects.hasCommit(ancestor))) return false;
      if (ancestor === descendant) return true;
      return (await mergeBase('--is-ancestor', ancestor, checkedId(descendant))) !== undefined;
    },
    commit: (commit) => writeCommit(git, commit),
    push: (branches) => remote.push(branches),
    refusesRewind: (tips) => refusesRewind(repository, remote, tips),
    close: () => objects.close(),
  };
  return repository;
}

async function locate(git: Git): Promise<{ root: string; shallowFile: string }> {
  const result = await git.attempt(['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-path', 'shallow']);
  const [root, shallowFile] = result.stdout.split('\n');
  if (result.ok && root && shallowFile) return { root: resolve(root), shallowFile };
  if (result.stderr.includes('ENOENT')) throw new OutageError('forge', 'git is not installed', 'put git on the PATH');
  throw new InputError({
    message: `cannot open a git repository at ${git.folder}: ${complaint(result)}`,
    fix: 'run writepath inside a clone, or make one with `git init`',
  });
}
