import { settingsAt } from '../../config/committed.ts';
import { openForge } from '../../forge/index.ts';
import { InputError } from '../../model/errors.ts';
import type { Remote, Run } from '../../stages/run.ts';
import type { Runtime } from '../command.ts';
import { type Job, recordBrokenSettings } from './broken-settings.ts';
import { OldNews } from './problems.ts';
import { withRepository } from './repository.ts';

/** Fetches, reads the settings from the default branch, and opens the forge. */
export function connected<T>(runtime: Runtime, use: (run: Run) => Promise<T>, job?: Job): Promise<T> {
  const { environment, clock, signal, progress } = runtime;
  return withRepository(runtime, async (repository) => {
    const remote: Remote = { repository, tips: await repository.fetch() };
    const { main } = remote.tips;
    const settings = await settingsAt(repository, main).catch(async (error: unknown) => {
      if (!job || !(error instanceof InputError)) throw error;
      const wasKnown = await recordBrokenSettings(runtime, remote, job, error);
      throw wasKnown && job.onlyNew ? new OldNews(error.mistakes) : error;
    });
    const forge = await openForge(settings, repository, () => remote.tips, environment);
    const { root } = repository;
    return use({ root, environment, clock, signal, progress, remote, settings, settingsAt: main, forge });
  });
}
