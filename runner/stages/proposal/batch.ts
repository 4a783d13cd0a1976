import type { Announced, End } from '../../model/entry.ts';
import type { PullRequest } from '../../model/forge.ts';
import type { PlanRef } from '../../model/layout.ts';
import type { Operation, Plan } from '../../model/plan.ts';
import { rejectionOf } from '../../model/sensitive.ts';
import { endNotice } from '../../render/notices.ts';
import { announced, linkTo } from '../audit/announce.ts';
import type { Account } from '../audit/attend.ts';
import type { Recorder } from '../audit/recorder.ts';
import type { Run } from '../run.ts';
import { openPull, type Prepared, prepare, type Unsigned } from './sign.ts';

/** A plan that this run made or found standing. */
export interface Offered {
  ref: PlanRef;
  plan: Plan;
  /** `past`: it has been applied or has ended. */
  state: 'pending' | 'approved' | 'past';
  pull?: PullRequest;
  isNew: boolean;
}

/** Decisions about plans that reach the ledger in one push. Pull requests follow once they are recorded. */
export class Batch {
  readonly events: Announced[] = [];
  readonly #ended: End[] = [];
  readonly #prepared: Prepared[] = [];

  constructor(
    readonly run: Run,
    readonly recorder: Recorder,
    readonly account: Account,
  ) {}

  end(plan: PlanRef, as: 'rejected' | 'superseded' | 'expired', reason: string, pull: PullRequest | undefined): void {
    const end: End = { kind: 'end', plan, as, reason: this.run.environment.redact(reason) };
    this.#ended.push(end);
    this.events.push(
      announced(this.run.settings, end, { ...endNotice(end, linkTo(pull)), issue: undefined, closes: plan }, 'forge'),
    );
  }

  reject(ref: PlanRef, fields: Plan['fields'], rejected: readonly Operation[]): void {
    this.events.push(rejectionOf(ref, fields, rejected));
  }

  async propose(unsigned: Unsigned): Promise<void> {
    const prepared = await prepare(this.run, this.recorder, unsigned);
    this.#prepared.push(prepared);
    this.events.push(prepared.event);
  }

  async commit(): Promise<Offered[]> {
    const files = Object.assign({}, ...this.#prepared.map(({ files }) => files));
    const branches = Object.assign({}, ...this.#prepared.map(({ branches }) => branches));
    await this.recorder.decide(this.events, { files, branches });
    this.account.ended.push(...this.#ended);
    const offered: Offered[] = [];
    for (const prepared of this.#prepared) {
      const { ref, plan, head } = prepared;
      const pull = head === undefined ? undefined : await openPull(this.run, prepared);
      offered.push({ ref, plan, state: pull ? 'pending' : 'approved', pull, isNew: true });
    }
    return offered;
  }
}
