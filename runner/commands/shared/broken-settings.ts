import { type InputError, OutageError } from '../../model/errors.ts';
import { refuse } from '../../model/refusal.ts';
import { KEY_OF, type Role, SETTINGS_FILE } from '../../model/settings.ts';
import { Ledger } from '../../stages/audit/ledger.ts';
import { Recorder } from '../../stages/audit/recorder.ts';
import { refusalEvents } from '../../stages/audit/refusals.ts';
import { ledgerNames } from '../../stages/audit/standing.ts';
import type { Remote } from '../../stages/run.ts';
import type { Runtime } from '../command.ts';
import { specNamed } from './choose.ts';
import { hasKey, keyPairIn } from './keys.ts';

/** A scheduled run, whose failure belongs on the ledger. */
export interface Job {
  role: Role;
  /** As the command line names them. None means all. */
  specs: readonly string[];
  onlyNew?: boolean;
}

/**
 * Broken settings name no keys, so the job signs with the one that it holds. The entry counts once they are mended.
 * Says whether every ledger had it already.
 */
export async function recordBrokenSettings(
  { environment, clock }: Runtime,
  remote: Remote,
  { role, specs }: Job,
  error: InputError,
): Promise<boolean> {
  if (!hasKey(environment, role)) return false;
  const signer = { ...keyPairIn(environment, KEY_OF[role]), role };
  const keyring = { plan: [], apply: [], [role]: [signer.publicKey] };
  const reason = environment.redact(error.message).slice(0, 1000);
  const refusal = refuse('cannot-run', reason, { next: `correct ${SETTINGS_FILE}` });
  const named = specs.map(specNamed);
  const names = ledgerNames(remote).filter((name) => named.length === 0 || named.includes(name));
  let wasKnown = names.length > 0;
  for (const spec of names) {
    try {
      const recorder = new Recorder(await Ledger.open(remote, spec, keyring), signer, clock);
      const events = refusalEvents(undefined, recorder, refusal);
      wasKnown &&= events.length === 0;
      await recorder.state(events);
    } catch (failure) {
      // The settings are what the person must hear about.
      if (!(failure instanceof OutageError)) throw failure;
      wasKnown = false;
    }
  }
  return wasKnown;
}
