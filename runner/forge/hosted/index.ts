import type { Environment } from '../../model/environment.ts';
import type { Forge, Hosting } from '../../model/forge.ts';
import { planBranch } from '../../model/layout.ts';
import type { Repository, Tips } from '../../model/repository.ts';
import type { Settings } from '../../model/settings.ts';
import { deletePlanBranch } from '../branches.ts';
import { openClient } from '../client.ts';
import type { Dialect } from './dialect.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { inspectMerge } from './merge.ts';
import { Posts } from './posts.ts';
import { closePull, ensurePull, pullOf } from './pulls.ts';

export async function openDialect(
  settings: Settings['forge'],
  repository: Repository,
  environment: Environment,
): Promise<Dialect> {
  return (settings.type === 'gitea' ? gitea : github)(await openClient(settings, repository, environment), environment);
}

/** GitHub and Gitea, which differ only by their `Dialect`. */
export async function hostedForge(
  settings: Settings['forge'],
  repository: Repository,
  tips: () => Tips,
  environment: Environment,
): Promise<Forge> {
  const dialect = await openDialect(settings, repository, environment);
  const { client } = dialect.api;
  const posts = new Posts(dialect);
  // The gate renders links again, so every clone must give the same ones, however it spells its remote.
  const site = dialect.api.baseUrl.replace(/\/api\/v\d$|(?<=\/\/)api\./, '');
  const home = `${site}/${`${client.owner}/${client.repo}`.toLowerCase()}`;
  let hosting: Hosting | undefined;

  return {
    async hosting() {
      hosting ??= await dialect.hosting();
      return hosting;
    },
    fileUrl: (commit, path) => [home, dialect.fileRoute, commit, ...path.split('/').map(encodeURIComponent)].join('/'),
    async ensurePull(plan, text, reviewers) {
      return pullOf(dialect, plan, await ensurePull(dialect, plan, { ...text, base: tips().defaultBranch }, reviewers));
    },
    async findPull(plan) {
      const pull = await dialect.findPull(planBranch(plan), tips().defaultBranch);
      return pull && pullOf(dialect, plan, pull);
    },
    async closePull({ plan, number, state }) {
      if (number !== undefined && state === 'open') await closePull(dialect, number);
      await deletePlanBranch(repository, plan);
    },
    inspectMerge: (plan, commit, wanted) =>
      inspectMerge({ dialect, posts, repository }, { plan, commit, base: tips().defaultBranch }, wanted),
    comments: (pull) => posts.comments(pull),
    ensureComment: (pull, comment) => posts.ensureComment(pull, comment),
    readIssue: (marker) => posts.readIssue(marker),
    ensureIssue: (issue) => posts.ensureIssue(issue),
  };
}
