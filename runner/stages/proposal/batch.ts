import { canonical } from '../../model/canonical.ts';
import type { Announced, End } from '../../model/entry.ts';
import type { PullRequest } from '../../model/forge.ts';
import type { PlanRef } from '../../model/layout.ts';
import type { LeftOut, Plan } from '../../model/plan.ts';
import type { Refusal } from '../../model/refusal.ts';
import { rejectionOf } from '../../model/sensitive.ts';
import { correctionsNotice, endNotice } from '../../render/notices.ts';
import { announced, linkTo } from '../audit/announce.ts';
import { type Account, cleaned } from '../audit/attend.ts';
import type { Recorder } from '../audit/recorder.ts';
import { refusalEvents } from '../audit/refusals.ts';
import type { Run } from '../run.ts';
import { openPull } from './pull.ts';
import { type Prepared, prepare, type Unsigned } from './sign.ts';

/** The ledger counts all corrected records, and names this many. */
const MOST_NAMED = 50;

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
  readonly #events: Announced[] = [];
  readonly #ended: End[] = [];
  readonly #prepared: Prepared[] = [];
  #refused: { refusal: Refusal; isNew: boolean } | undefined;

  constructor(
    readonly run: Run,
    readonly recorder: Recorder,
    readonly account: Account,
  ) {}

  end(plan: PlanRef, as: 'rejected' | 'superseded' | 'expired', reason: string, pull: PullRequest | undefined): void {
    const end: End = { kind: 'end', plan, as, reason: this.run.environment.redact(reason) };
    this.#ended.push(end);
    this.#events.push(
      announced(this.run.settings, end, { ...endNotice(end, linkTo(pull)), issue: undefined, closes: plan }, 'forge'),
    );
  }

  /** Remembers a no to a plan's operations: to all of them, or to those with these keys. */
  reject({ ref, plan }: Pick<Offered, 'ref' | 'plan'>, keys?: ReadonlySet<string>): void {
    const rejected = keys ? plan.operations.filter(({ key }) => keys.has(key)) : plan.operations;
    if (rejected.length > 0) this.#events.push(rejectionOf(ref, plan.fields, rejected));
  }

  /** Records the planner's standing refusal unless the ledger has it already, or clears it. */
  setRefusal(refusal: Refusal | undefined): void {
    const events = refusalEvents(this.run.settings, this.recorder, refusal ? cleaned(this.run, refusal) : null);
    this.#events.push(...events);
    this.#refused = refusal && { refusal, isNew: events.length > 0 };
  }

  /** Records which corrected records are left alone, where that has changed. Chat hears only of more of them. */
  setCorrections(corrected: readonly LeftOut[]): void {
    const { spec, summary } = this.recorder.ledger;
    const known = summary.corrections ?? { count: 0, keys: [] };
    const [count, keys] = [corrected.length, corrected.slice(0, MOST_NAMED).map(({ key }) => key)];
    if (count === known.count && canonical(keys) === canonical(known.keys)) return;
    const notice = correctionsNotice(spec, corrected);
    const audience = count > known.count ? 'all' : 'forge';
    this.#events.push(announced(this.run.settings, { kind: 'corrections', count, keys }, notice, audience));
  }

  async propose(unsigned: Unsigned): Promise<void> {
    const prepared = await prepare(this.run, this.recorder, unsigned);
    this.#prepared.push(prepared);
    this.#events.push(prepared.event);
  }

  async commit(): Promise<Offered[]> {
    const files = Object.assign({}, ...this.#prepared.map(({ files }) => files));
    const branches = Object.assign({}, ...this.#prepared.map(({ branches }) => branches));
    await this.recorder.decide(this.#events, { files, branches });
    this.account.ended.push(...this.#ended);
    const offered: Offered[] = [];
    for (const prepared of this.#prepared) {
      const { ref, plan, head } = prepared;
      const pull = head === undefined ? undefined : await openPull(this.run, prepared);
      offered.push({ ref, plan, state: pull ? 'pending' : 'approved', pull, isNew: true });
    }
    if (this.#refused) this.account.refused(this.#refused.refusal, this.#refused.isNew);
    return offered;
  }
}
