import { settingsAt } from '../../config/committed.ts';
import { openForge } from '../../forge/index.ts';
import { openRepository } from '../../forge/repository/index.ts';
import type { Environment } from '../../model/environment.ts';
import { InputError, OutageError } from '../../model/errors.ts';
import { refuse } from '../../model/refusal.ts';
import { APPLY_KEY, PLAN_KEY, type Role, SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import { type KeyPair, publicKeyOf } from '../../model/signature.ts';
import { Ledger } from '../../stages/audit/ledger.ts';
import { Recorder, type Signer } from '../../stages/audit/recorder.ts';
import { refusalEvents } from '../../stages/audit/refusals.ts';
import { ledgerNames } from '../../stages/audit/standing.ts';
import type { Remote, Run } from '../../stages/run.ts';
import type { Runtime } from '../command.ts';
import { OldNews } from './problems.ts';

const KEY_VARIABLES: Record<Role, string> = { plan: PLAN_KEY, apply: APPLY_KEY };

export function keyPairIn(environment: Environment, variable: string): KeyPair {
  const secretKey = environment.secret({ secret: variable });
  const publicKey = publicKeyOf(secretKey);
  if (publicKey) return { publicKey, secretKey };
  throw new InputError({
    message: `${variable} is not a secret key`,
    fix: 'set it to the `secretKey` that `writepath keygen` printed',
  });
}

export function hasKey(environment: Environment, role: Role): boolean {
  return environment.has(KEY_VARIABLES[role]);
}

export function signerFor({ environment, settings }: Pick<Run, 'environment' | 'settings'>, role: Role): Signer {
  const keys = keyPairIn(environment, KEY_VARIABLES[role]);
  if (settings.keys[role].includes(keys.publicKey)) return { ...keys, role };
  throw new InputError({
    file: SETTINGS_FILE,
    message: `keys.${role} does not list the key in ${KEY_VARIABLES[role]}`,
    fix: `add ${keys.publicKey} there and push, or use the listed key`,
  });
}

export interface Job {
  role: Role;
  specs: readonly string[];
  onlyNew?: boolean;
}

/** Fetches, reads the settings from the default branch, and opens the forge. A job names its role and specs. */
export async function connected<T>(runtime: Runtime, use: (run: Run) => Promise<T>, job?: Job): Promise<T> {
  const { cwd, environment, clock, signal, progress } = runtime;
  const repository = await openRepository(cwd, environment);
  try {
    const remote: Remote = { repository, tips: await repository.fetch() };
    const { main } = remote.tips;
    const settings: Settings = await settingsAt(repository, main).catch(async (error: unknown) => {
      if (!job || !(error instanceof InputError)) throw error;
      const wasKnown = await recordBrokenSettings(runtime, remote, job, error);
      throw wasKnown && job.onlyNew ? new OldNews(error.mistakes) : error;
    });
    const forge = await openForge(settings, repository, () => remote.tips, environment);
    return await use({
      root: repository.root,
      environment,
      clock,
      signal,
      progress,
      remote,
      settings,
      settingsAt: main,
      forge,
    });
  } finally {
    await repository.close();
  }
}

/**
 * Broken settings name no keys, so the job signs with the one that it holds. The entry counts once they are mended.
 * Says whether every ledger had it already.
 */
async function recordBrokenSettings(
  { environment, clock }: Runtime,
  remote: Remote,
  { role, specs }: Job,
  error: InputError,
): Promise<boolean> {
  if (!hasKey(environment, role)) return false;
  const signer = { ...keyPairIn(environment, KEY_VARIABLES[role]), role };
  const refusal = refuse('cannot-run', environment.redact(error.message).slice(0, 1000), {
    next: `correct ${SETTINGS_FILE}`,
  });
  const names = ledgerNames(remote).filter((name) => specs.length === 0 || specs.includes(name));
  let wasKnown = names.length > 0;
  for (const spec of names) {
    try {
      const recorder = new Recorder(
        await Ledger.open(remote, spec, { plan: [], apply: [], [role]: [signer.publicKey] }),
        signer,
        clock,
      );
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
