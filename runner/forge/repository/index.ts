import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Environment } from '../../model/environment.ts';
import { InputError, OutageError } from '../../model/errors.ts';
import type { Repository } from '../../model/repository.ts';
import { repositoryName } from './address.ts';
import { commitWriter, writeCommit } from './commit.ts';
import { checkedId, complaint, Git, isObjectId } from './git.ts';
import { isAncestor, mergeBase, walk } from './graph.ts';
import { Objects } from './objects.ts';
import { refusesRewind } from './probe.ts';
import { Remote } from './remote.ts';
import { Trees } from './trees.ts';

/** Enough commits in flight to keep git busy, and few enough for a long history to fit in memory. */
const SIDE_BY_SIDE = 256;

export async function openRepository(cwd: string, environment: Environment): Promise<Repository> {
  const { root, shallowFile } = await locate(new Git(cwd, environment));
  const git = new Git(root, environment);
  const objects = new Objects(git);
  const remote = new Remote(git, objects, shallowFile);
  const trees = new Trees(objects);
  const writer = commitWriter(git);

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
    parents: async (commit) => (await objects.commit(commit)).parents,
    objectId: async (commit, path) => (await objects.read(`${checkedId(commit)}:${path}`))?.id,
    list: async (commit, folder) => (await trees.diff(undefined, commit, folder)).map(({ status, ...entry }) => entry),
    diff: (from, to, folder) => trees.diff(from, to, folder),
    async branchChanges(base, head) {
      await remote.ensureHistory();
      return (await remote.obtain(head)) ? trees.diff(await mergeBase(objects, base, head), head) : [];
    },
    async history(from, to, { folder, firstParent } = {}) {
      await remote.ensureHistory();
      const commits = await pLimit(SIDE_BY_SIDE).map(await walk(objects, from, to, firstParent), async (link) => ({
        ...link,
        changes: await trees.diff(link.parents[0], link.id, folder),
      }));
      return commits.filter(({ changes }) => !folder || changes.length > 0);
    },
    async isAncestor(ancestor, descendant) {
      await remote.ensureHistory();
      if (!isObjectId(ancestor) || !(await objects.hasCommit(ancestor))) return false;
      return isAncestor(objects, ancestor, descendant);
    },
    commit: (commit) => writeCommit(writer, commit),
    push: (branches) => remote.push(branches),
    refusesRewind: (tips) => refusesRewind(repository, remote, tips),
    async close() {
      await Promise.all([objects.close(), trees.close(), writer.close()]);
    },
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
