import type { Environment } from '../model/environment.ts';
import type { Forge } from '../model/forge.ts';
import type { Repository, Tips } from '../model/repository.ts';
import type { Settings } from '../model/settings.ts';
import { plainGit } from './plain-git.ts';
import { Git } from './repository/git.ts';

/** `tips` gives the latest fetch. A forge remembers what it has read, so open one for each run. */
export async function openForge(
  settings: Settings,
  repository: Repository,
  tips: () => Tips,
  environment: Environment,
): Promise<Forge> {
  if (settings.forge.type === 'git') {
    return plainGit(repository, tips, new Git(repository.root, environment), settings.approvers);
  }
  const { hostedForge } = await import('./hosted/index.ts');
  return hostedForge(settings.forge, repository, tips, environment);
}
