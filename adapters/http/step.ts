import type { Answer } from '../../runner/model/adapter.ts';
import { sha256 } from '../../runner/model/canonical.ts';
import { OutageError, ValueError } from '../../runner/model/errors.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { compile, compileCondition, type Scope } from '../../runner/model/expression.ts';
import type { OperationKind } from '../../runner/model/spec.ts';
import type { Client, Delivery } from './client.ts';
import { Records } from './records.ts';
import { type AnswerScope, answerScope, isSuccess } from './reply.ts';
import type { HttpTarget, StepConfig } from './schema.ts';
import { scalarText } from './template.ts';
import type { Reply } from './transport.ts';

/** What came of one request. */
export interface Sent {
  /** For later requests to see. */
  reply?: AnswerScope;
  /** What it means for one of the records in it. Undefined if it never left. */
  answerFor(record: Scope): Answer | undefined;
}

/** These say that the request belongs elsewhere. After another redirect, such as 303, it may have been carried out. */
const TURNED_AWAY = [301, 307, 308];

function orUndefined<T>(evaluate: () => T): T | undefined {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

/** One request of a write, and the reading of its answer. */
export class Step {
  readonly changesTarget: boolean;
  readonly applies: (scope: Scope) => boolean;
  readonly #request: ReturnType<Client['prepare']>;
  readonly #success: (scope: Scope) => boolean;
  readonly #conflict: (scope: Scope) => boolean;
  readonly #reason: ((scope: Scope) => string) | undefined;
  readonly #newId: ((scope: Scope) => string | undefined) | undefined;

  constructor(
    readonly client: Client,
    readonly config: StepConfig,
    target: HttpTarget,
    op: OperationKind,
  ) {
    this.changesTarget = config.get === undefined;
    this.applies = compileCondition(config.when ?? 'true');
    this.#request = client.prepare(config);
    this.#success = compileCondition(config.success ?? 'true');
    this.#conflict = compileCondition(config.conflict ?? 'status == 412');
    if (config.reason !== undefined) {
      const reason = compile(config.reason);
      this.#reason = (scope) => {
        const said = reason(scope) ?? '';
        return scalarText(said) ?? stringifyJson(said);
      };
    }
    if (config.id !== undefined) {
      const id = compile(config.id);
      this.#newId = (scope) => scalarText(id(scope));
    } else if ((op === 'create' || op === 'append') && this.changesTarget && !config.batch) {
      const [item, { idOf }] = [compile(target.read?.item ?? 'body'), new Records(target)];
      this.#newId = (scope) => idOf(item(scope) ?? null);
    }
  }

  /** `key` is the same each time that this very request is sent, and never otherwise. */
  async send(scope: Scope, key: string, mayStart?: () => boolean): Promise<Sent> {
    const { label, fill } = this.#request;
    const { idempotencyKey } = this.config;
    try {
      const request = fill(scope);
      if (idempotencyKey) request.headers[idempotencyKey.toLowerCase()] = sha256(key).slice(0, 32);
      const kind = this.changesTarget ? (idempotencyKey ? 'keyed' : 'write') : 'read';
      return this.#judge(scope, await this.client.send(request, { kind, mayStart }));
    } catch (error) {
      if (!(error instanceof ValueError || error instanceof OutageError)) throw error;
      return {
        answerFor: () => ({ status: 'failed', reason: `${label} was not sent${this.client.quote(error.message)}` }),
      };
    }
  }

  #judge(scope: Scope, { result, doubt }: Delivery): Sent {
    const { label } = this.#request;
    const lost: Answer = {
      status: 'unknown',
      reason: `${label} got no clear answer, and repeating it settled nothing`,
    };
    if (!result) return { answerFor: () => (doubt ? lost : undefined) };
    if ('problem' in result) {
      const status = doubt || (result.mayHaveArrived && this.changesTarget) ? 'unknown' : 'failed';
      return { answerFor: () => ({ status, reason: `${label}: ${result.problem}` }) };
    }
    const reply = answerScope(result);
    return {
      reply,
      answerFor: (record) => {
        const answer = this.#interpret(result, { ...scope, ...record, ...reply });
        return doubt && answer.status !== 'accepted' ? { status: 'unknown', reason: answer.reason } : answer;
      },
    };
  }

  #interpret(reply: Reply, scope: Scope): Answer {
    const { status } = reply;
    const because = (): string => {
      const said = orUndefined(() => this.#reason?.(scope)) ?? reply.bytes.toString();
      return `${this.#request.label} answered ${status}${this.client.quote(said)}`;
    };
    const unclear = this.changesTarget ? 'unknown' : 'failed';
    if (status < 500 && orUndefined(() => this.#conflict(scope))) return { status: 'stale', reason: because() };
    if ((status >= 400 && status < 500) || TURNED_AWAY.includes(status)) return { status: 'failed', reason: because() };
    const succeeded = isSuccess(reply) ? orUndefined(() => this.#success(scope)) : undefined;
    if (!succeeded) return { status: succeeded === false ? 'failed' : unclear, reason: because() };
    // Without an id the record is read back by its key.
    const id = orUndefined(() => this.#newId?.(scope));
    return id ? { status: 'accepted', id } : { status: 'accepted' };
  }
}
