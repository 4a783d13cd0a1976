import type { Answer, Wave, Write } from '../../model/adapter.ts';
import { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Facts } from './facts.ts';
import { decide } from './index.ts';
import type { Payload } from './payload.ts';
import { maySkip, type StateCheck, stateCheck } from './state.ts';

interface Controls {
  mayStart(): boolean;
  answered(key: string, answer: Answer): void;
}

/** Leave to write one plan. It exists only where the gate had every fact and refused nothing. */
export class Clearance {
  /** Without the live records, which are many and soon out of date. */
  readonly #facts: Pick<Facts, 'spec' | 'draft' | 'memory'>;
  readonly staleness: StateCheck;

  private constructor(
    { spec, draft, memory }: Facts,
    readonly payload: Payload,
  ) {
    this.#facts = { spec, draft, memory };
    this.staleness = stateCheck(this.#facts);
  }

  static grant(facts: Facts, payload: Payload): Clearance | Refusal {
    if (!payload.isOf(facts)) throw new Error("the payload is another plan's");
    return decide(facts) ?? new Clearance(facts, payload);
  }

  maySkip(operation: Operation): boolean {
    return maySkip(this.#facts, operation);
  }

  /** The only maker of what a write half accepts. It passes only this plan's operations, each until it is answered. */
  wave(operations: readonly Operation[], live: Live, controls: Controls): Wave {
    const { spec, draft } = this.#facts;
    const byKey = new Map(operations.map((operation) => [operation.key, operation]));
    if (byKey.size < operations.length) throw new Error('a wave holds an operation twice');
    const wave = {
      writes: Object.freeze(operations.map((operation) => this.payload.writeOf(operation, live))),
      mayStart: controls.mayStart,
      stillHolds: ({ key }, found) => {
        const operation = byKey.get(key);
        return operation !== undefined && !this.staleness(operation, new Live(spec, found, draft.window));
      },
      answered: ({ key }: Write, answer) => {
        const operation = byKey.get(key);
        if (operation && this.payload.settle(operation)) controls.answered(key, answer);
      },
    } satisfies Pick<Wave, 'writes' | 'mayStart' | 'stillHolds' | 'answered'>;
    return wave as Wave;
  }
}
