import type { DataMap } from '../../model/data.ts';
import { Live } from '../../model/live.ts';
import type { EvidenceStamp, ResolvedTarget } from '../../model/plan.ts';
import type { Input } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import type { Window } from '../../model/time.ts';
import { windowAt } from '../../model/window.ts';
import { connectionTo, openReader, resolveTarget, type Surroundings, using } from '../run.ts';
import { readSources } from './read-sources.ts';
import { Rows } from './rows.ts';
import { Wanted } from './wanted.ts';

/** The target as one moment found it. */
export interface Observation {
  at: Date;
  window: Window | undefined;
  target: ResolvedTarget;
  stamps: EvidenceStamp[];
  live: Live;
}

export interface Evidence extends Observation {
  wanted: Wanted;
}

export async function readEvidence(
  spec: Spec,
  surroundings: Surroundings,
  input: Input | undefined,
): Promise<Evidence> {
  const at = surroundings.clock.now();
  const window = windowAt(spec.document, at);
  const target = resolveTarget(spec, surroundings.environment, 'read');
  surroundings.progress(`${spec.name}: reading the evidence`);
  const { readings, stamps } = await readSources(connectionTo(spec, window, surroundings), input);
  const wanted = new Wanted(new Rows(spec, readings, window));
  const keys = wanted.keys();
  return { at, window, target, stamps, wanted, live: await readTarget(spec, window, surroundings, keys) };
}

/** An append has no live state to compare. */
export async function readTarget(
  spec: Spec,
  window: Window | undefined,
  surroundings: Surroundings,
  keys: readonly DataMap[],
): Promise<Live> {
  if (spec.document.records.mode === 'append') return new Live(spec, [], window);
  surroundings.progress(`${spec.name}: reading the target`);
  const items = await using(openReader(spec, window, surroundings), (reader) => reader.list(keys));
  return new Live(spec, items, window);
}
