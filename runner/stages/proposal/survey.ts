import type { Memory } from '../../model/memory.ts';
import { keyedDigest } from '../../model/seal.ts';
import { hasSensitive } from '../../model/sensitive.ts';
import type { Input } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import { type Observation, readEvidence } from '../evidence/index.ts';
import type { Surroundings } from '../run.ts';
import type { Changes } from './changes.ts';
import { diff } from './diff.ts';
import { respectCorrections, respectRejections } from './respect.ts';
import { vet } from './vet.ts';

export interface Survey {
  observation: Observation;
  changes: Changes;
}

/** What the evidence asks for, less what people have corrected or turned down. The dry run and the proposal share it. */
export async function survey(
  spec: Spec,
  surroundings: Surroundings,
  remembering: Memory | Promise<Memory>,
  input: Input | undefined,
  planKey: string | undefined,
): Promise<Survey> {
  const [evidence, memory] = await Promise.all([readEvidence(spec, surroundings, input), remembering]);
  const wanted = await vet(spec, surroundings, evidence, diff(spec, evidence, memory));
  // A request is news by itself, so it may ask to overwrite a correction. A person still has to confirm that.
  const news = input ? wanted : respectCorrections(spec, memory, wanted);
  const { at, window, target, live } = evidence;
  // A plain digest of a small source would confirm a guess at a sensitive value in it.
  const hidden = (digest: string): string => (planKey ? keyedDigest(planKey, digest) : '');
  const stamps = evidence.stamps.map((stamp) =>
    hasSensitive(spec.fields) ? { ...stamp, digest: hidden(stamp.digest) } : stamp,
  );
  return { observation: { at, window, target, stamps, live }, changes: respectRejections(spec, memory, news, planKey) };
}
