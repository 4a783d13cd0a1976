import { OutageError } from '../../model/errors.ts';
import { planFolder } from '../../model/layout.ts';
import { SETTINGS_FILE } from '../../model/settings.ts';
import type { Run } from '../run.ts';
import type { Gathered } from './gather.ts';
import { whenStopped } from './halves.ts';

class SettingsChanged extends OutageError {
  constructor() {
    super('forge', 'the settings changed during this run', 'run it again');
  }
}

/** Fetches, and says why the default branch no longer stands behind this plan, if it does not. */
export async function withdrawalOf(
  { remote, settingsAt }: Run,
  { facts: { spec, signed, arrival }, authority: { policy } }: Gathered,
): Promise<string | undefined> {
  const { repository } = remote;
  remote.tips = await repository.fetch();
  const { main } = remote.tips;
  const hasChanged = async (path: string, since: string): Promise<boolean> =>
    main !== since && (await repository.objectId(main, path)) !== (await repository.objectId(since, path));
  if (await hasChanged(SETTINGS_FILE, settingsAt)) throw new SettingsChanged();
  if (arrival && (await hasChanged(planFolder(signed.ref), policy))) return 'its merge was reverted';
  return (await hasChanged(spec.file, policy)) ? 'its spec changed' : undefined;
}

/** An outage of the forge does not take an approval back, and its silence must not hold up a stopped run's result. */
export function withdrawalUnderClaim(run: Run, gathered: Gathered): Promise<string | undefined> {
  return Promise.race([
    withdrawalOf(run, gathered).catch((error) => (error instanceof SettingsChanged ? error.message : undefined)),
    whenStopped(run.signal),
  ]);
}
