import { adapters } from '../../adapters/index.ts';
import type { Adapter, Connection, Reader, Writer } from '../model/adapter.ts';
import type { Environment } from '../model/environment.ts';
import type { Forge } from '../model/forge.ts';
import type { ResolvedTarget } from '../model/plan.ts';
import type { Repository, Tips } from '../model/repository.ts';
import { hasSensitive } from '../model/sensitive.ts';
import type { Settings } from '../model/settings.ts';
import type { Spec } from '../model/spec.ts';
import type { Clock, Window } from '../model/time.ts';
import { discreetReader } from './discreet.ts';

/** What reading sources and targets takes. A dry run has no more than this. */
export interface Surroundings {
  root: string;
  environment: Environment;
  clock: Clock;
  signal: AbortSignal;
  progress(text: string): void;
}

/** The repository, with the remote's branches as they were last fetched or pushed. */
export interface Remote {
  repository: Repository;
  tips: Tips;
}

/** A run against the forge. The settings come from the default branch. */
export interface Run extends Surroundings {
  remote: Remote;
  settings: Settings;
  /** The commit that they were read at. */
  settingsAt: string;
  forge: Forge;
}

export function adapterOf(spec: Spec): Adapter {
  const adapter = adapters[spec.document.target.type];
  if (!adapter) throw new Error(`${spec.file} was not checked: it names no known target`);
  return adapter;
}

export function connectionTo(
  spec: Spec,
  window: Window | undefined,
  { root, environment, clock, signal }: Surroundings,
): Connection<unknown> {
  return { config: spec.document.target, spec, window, root, environment, clock, signal };
}

export async function openReader(spec: Spec, window: Window | undefined, surroundings: Surroundings): Promise<Reader> {
  const reader = await adapterOf(spec).reader(connectionTo(spec, window, surroundings));
  return hasSensitive(spec.fields) ? discreetReader(reader) : reader;
}

export function resolveTarget(spec: Spec, environment: Environment, identity: 'read' | 'write'): ResolvedTarget {
  return adapterOf(spec).resolve(spec.document.target, environment, identity);
}

/** Closes a half whatever happens. A failure to close changes nothing that was read or written. */
export async function using<Half extends Reader | Writer, T>(
  opening: Promise<Half>,
  use: (half: Half) => Promise<T>,
): Promise<T> {
  const half = await opening;
  try {
    return await use(half);
  } finally {
    await half.close().catch(() => undefined);
  }
}
