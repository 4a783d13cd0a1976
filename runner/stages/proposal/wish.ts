import type { Memory } from '../../model/memory.ts';
import type { PlanRequest } from '../../model/plan.ts';
import type { Input } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import type { Surroundings } from '../run.ts';
import type { Batch } from './batch.ts';
import { type Survey, survey } from './survey.ts';
import type { Drafted } from './tiers.ts';

/** Something to plan: the evidence as it stands, an input, or an undo. */
export interface Wish {
  request: PlanRequest;
  survey(memory: Memory, planKey: string): Promise<Survey>;
  /** Adds entries that belong with the new plans. */
  accompany?(batch: Batch, drafted: Drafted): void;
}

/** The wish to make the target match the evidence, of which an input is a part. */
export function evidenceWish(
  surroundings: Surroundings,
  spec: Spec,
  input?: Input,
  asked: Pick<PlanRequest, 'by' | 'reason' | 'key'> = {},
): Wish {
  return {
    request: { origin: input ? 'input' : 'evidence', ...asked },
    survey: (memory, planKey) => survey(spec, surroundings, memory, input, planKey),
  };
}
