import type { Answer, Wave, Write } from '../../model/adapter.ts';
import { digestOf, sha256 } from '../../model/canonical.ts';
import { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { writeFor } from '../../model/write.ts';
import type { Facts } from './facts.ts';
import { decide } from './index.ts';
import { maySkip, type Staleness, type StateCheck, stateCheck } from './state.ts';

export interface Controls {
  mayStart(): boolean;
  answered(key: string, answer: Answer): void;
}

/** With sensitive fields, what is sent is an opened copy of the operations, which the plan's hash does not cover. */
function openedDigest({ signed, draft: { operations } }: Facts): string | undefined {
  return operations === signed.plan.operations ? undefined : sha256(JSON.stringify(operations));
}

/** Leave to write one plan. It exists only where the gate had every fact and refused nothing. */
export class Clearance {
  readonly #facts: Facts;
  readonly #check: StateCheck;
  readonly #unanswered: Set<Operation>;
  readonly #opened: string | undefined;

  private constructor(facts: Facts) {
    this.#facts = facts;
    this.#check = stateCheck(facts);
    this.#unanswered = new Set(facts.draft.operations);
    this.#opened = openedDigest(facts);
  }

  static grant(facts: Facts): Clearance | Refusal {
    return decide(facts) ?? new Clearance(facts);
  }

  /** Rule 5: after the claim, the payload must still hash to what was signed. */
  checkPayload(): Refusal | undefined {
    const { plan, hash } = this.#facts.signed;
    return digestOf(plan) === hash && openedDigest(this.#facts) === this.#opened
      ? undefined
      : refuse('payload-changed', 'the plan changed in memory after it was checked');
  }

  staleness(operation: Operation, live: Live): Staleness | undefined {
    return this.#check(operation, live);
  }

  maySkip(operation: Operation): boolean {
    return maySkip(this.#facts, operation);
  }

  /** The only maker of what a write half accepts. It passes only this plan's operations, and each only until it is answered. */
  wave(operations: readonly Operation[], live: Live, controls: Controls): Wave {
    const { spec, signed, draft } = this.#facts;
    const byKey = new Map(operations.map((operation) => [operation.key, operation]));
    if (byKey.size < operations.length || !operations.every((operation) => this.#unanswered.has(operation)))
      throw new Error('a wave holds an operation that is not cleared');
    const wave = {
      writes: Object.freeze(operations.map((operation) => writeFor(spec, signed.ref.id, operation, live))),
      mayStart: controls.mayStart,
      stillHolds: ({ key }, found) => {
        const operation = byKey.get(key);
        return operation !== undefined && !this.#check(operation, new Live(spec, found, draft.window));
      },
      answered: ({ key }: Write, answer) => {
        const operation = byKey.get(key);
        if (operation && this.#unanswered.delete(operation)) controls.answered(key, answer);
      },
    } satisfies Pick<Wave, 'writes' | 'mayStart' | 'stillHolds' | 'answered'>;
    return wave as Wave;
  }
}
