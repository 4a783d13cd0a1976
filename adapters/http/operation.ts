import type { Answer, LiveItem, Wave, Write } from '../../runner/model/adapter.ts';
import { isFailure, ValueError } from '../../runner/model/errors.ts';
import type { Scope } from '../../runner/model/expression.ts';
import type { OperationKind } from '../../runner/model/spec.ts';
import type { Client } from './client.ts';
import { overlay } from './paths.ts';
import { Query } from './query.ts';
import { addressScope, lookupScope, Records, readConfig } from './records.ts';
import { mentions, stepsOf } from './request.ts';
import type { HttpTarget } from './schema.ts';
import { Step } from './step.ts';

function writeScope(write: Write, live: LiveItem | undefined = write.live): Scope {
  return { ...addressScope(write), changes: overlay({}, write.changes), item: live?.item ?? null };
}

function singleScope(write: Write, live: LiveItem | undefined, etag: string | null): Scope {
  return { ...writeScope(write, live), record: overlay(live?.item ?? {}, write.changes), etag };
}

/** How one kind of operation is sent: as a batch, or as requests in order for each record. */
export class Operation {
  readonly batchSize: number;
  readonly #steps: Step[];
  readonly #records: Records;
  /** Set where the record is read once more before it is written. */
  readonly #reread: Query | undefined;

  constructor(
    readonly client: Client,
    config: HttpTarget,
    op: OperationKind,
  ) {
    const steps = stepsOf(config, op);
    const read = readConfig(config);
    this.#steps = steps.map((step) => new Step(client, step, config, op));
    this.batchSize = steps[0]?.batch ?? 1;
    this.#records = new Records(config);
    // A list may hold less than the whole record, and sending that back would erase the rest.
    const needsWhole = steps.some((step) => mentions(step, ['record', 'etag']));
    if (read && needsWhole && (op === 'update' || op === 'delete')) this.#reread = new Query(client, read);
  }

  async send(writes: readonly Write[], wave: Wave, mayStart: () => boolean): Promise<void> {
    const [step] = this.#steps;
    if (step?.config.batch) return this.#sendBatch(step, writes, wave, mayStart);
    for (const write of writes) {
      const answer = await this.#sendOne(write, wave, mayStart);
      if (answer) wave.answered(write, answer);
    }
  }

  async #sendBatch(step: Step, writes: readonly Write[], wave: Wave, mayStart: () => boolean): Promise<void> {
    const batch = writes.map((write) => writeScope(write));
    const key = writes.map(({ token }) => token).join();
    const sent = await step.send({ ...this.client.scope, batch }, key, mayStart);
    for (const [index, write] of writes.entries()) {
      const answer = sent.answerFor({ ...batch[index], index: BigInt(index) });
      if (answer) wave.answered(write, answer);
    }
  }

  /** Undefined if nothing left that could have changed the target. */
  async #sendOne(write: Write, wave: Wave, mayStart: () => boolean): Promise<Answer | undefined> {
    let scope: Scope;
    let due: Step[];
    try {
      const names = await this.#namesFor(write, wave);
      if (!names) return { status: 'stale', reason: 'the record changed just before the write' };
      scope = { ...this.client.scope, ...names };
      due = this.#steps.filter((step) => step.applies(scope));
    } catch (error) {
      if (!(error instanceof ValueError || isFailure(error))) throw error;
      return mayStart() ? { status: 'failed', reason: `nothing was sent: ${error.message}` } : undefined;
    }
    if (!due.some((step) => step.changesTarget)) {
      return { status: 'failed', reason: "nothing was sent: no request's `when` holds for this change" };
    }
    return this.#inOrder(due, scope, write, mayStart);
  }

  async #inOrder(
    steps: readonly Step[],
    first: Scope,
    write: Write,
    mayStart: () => boolean,
  ): Promise<Answer | undefined> {
    let scope = first;
    let id: string | undefined;
    let begun = false;
    for (const step of steps) {
      // Once part of a record is written, finishing it does less harm than stopping.
      const sent = await step.send(scope, `${write.token} ${this.#steps.indexOf(step)}`, begun ? undefined : mayStart);
      const answer = sent.answerFor({});
      if (answer?.status !== 'accepted') {
        if (!begun) return answer;
        const reason = `only some of its requests went through; ${answer?.reason ?? 'the run was stopped'}`;
        return { status: 'unknown', reason, ...(id && { id }) };
      }
      begun ||= step.changesTarget;
      // A later answer describes something else, such as a label, unless the spec points at the id in it.
      id = step.config.id === undefined ? (id ?? answer.id) : (answer.id ?? id);
      scope = { ...scope, ...(id && { id }), ...(step.config.as && { [step.config.as]: sent.reply }) };
    }
    return { status: 'accepted', ...(id && { id }) };
  }

  /** Undefined if the record is no longer as the plan says. */
  async #namesFor(write: Write, wave: Wave): Promise<Scope | undefined> {
    const query = this.#reread;
    if (!query) return singleScope(write, write.live, null);
    const names = lookupScope(query, [write]);
    const page = await query.page(query.firstRequest(names), names);
    const live = this.#records.live(query, page?.items ?? []).find(({ id }) => id === write.id);
    if (!live || !wave.stillHolds(write, [live])) return undefined;
    return singleScope(write, live, page?.reply.headers.etag ?? null);
  }
}
