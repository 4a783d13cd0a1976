import type { Write } from '../../model/adapter.ts';
import { digestOf, sha256 } from '../../model/canonical.ts';
import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/plan.ts';
import { type Refusal, refuse } from '../../model/refusal.ts';
import { writeFor } from '../../model/write.ts';
import type { Facts } from './facts.ts';
import { freeze, type SignedPlan } from './signed-plan.ts';

/** What a plan sends. It is built once, before the claim, so that a value that cannot be encoded spends no approval. */
export class Payload {
  readonly #signed: SignedPlan;
  readonly #operations: readonly Operation[];
  readonly #opened: string | undefined;
  readonly #unanswered = new Map<Operation, Write>();

  constructor({ spec, signed, draft: { operations }, live }: Pick<Facts, 'spec' | 'signed' | 'draft' | 'live'>) {
    this.#signed = signed;
    this.#operations = operations;
    this.#opened = this.#openedDigest();
    for (const operation of operations) {
      const write = writeFor(spec, signed.ref.id, operation, live);
      // The hash covers only what these follow from.
      freeze(write.values);
      freeze(write.changes);
      this.#unanswered.set(operation, Object.freeze(write));
    }
  }

  isOf({ draft }: Pick<Facts, 'draft'>): boolean {
    return draft.operations === this.#operations;
  }

  /** The writes that have no answer yet. */
  get writes(): Write[] {
    return [...this.#unanswered.values()];
  }

  /** Rule 5: after the claim, the payload must still hash to what was signed. */
  check(): Refusal | undefined {
    const { plan, hash } = this.#signed;
    return digestOf(plan) === hash && this.#openedDigest() === this.#opened
      ? undefined
      : refuse('payload-changed', 'the plan changed in memory after it was checked');
  }

  /** Throws unless the operation is this plan's and has no answer yet. */
  writeOf(operation: Operation, live: Live): Write {
    const write = this.#unanswered.get(operation);
    if (!write) throw new Error('a wave holds an operation that is not cleared');
    return { ...write, live: write.id === undefined ? undefined : live.withId(write.id) };
  }

  /** Notes that an operation has its answer. False if it had one already. */
  settle(operation: Operation): boolean {
    return this.#unanswered.delete(operation);
  }

  /** With sensitive fields, what is sent is an opened copy of the operations, which the plan's hash does not cover. */
  #openedDigest(): string | undefined {
    return this.#operations === this.#signed.plan.operations ? undefined : sha256(JSON.stringify(this.#operations));
  }
}
