import { concernAbout } from './concern.ts';
import type { DataMap } from './data.ts';
import { ValueError } from './errors.ts';
import { compileCondition, type Scope, variablesIn } from './expression.ts';
import type { Live } from './live.ts';
import type { Memory } from './memory.ts';
import { countOperations, type Operation, type PlanTier } from './plan.ts';
import { dataOf } from './record.ts';
import { hasSensitive } from './sensitive.ts';
import { type Spec, TIERS, type Tier } from './spec.ts';
import type { Window } from './time.ts';

interface Objection {
  cause: 'vetoed' | 'not-allowed' | 'rule-failed';
  reason: string;
  /** The condition that decided looks at the live record, so it may have held when the plan was made. */
  turnsOnItem?: boolean;
}

export type Verdict = { tier: PlanTier; concern?: string } | Objection;

export function stricter<T extends Tier>(a: T, b: T): T {
  return TIERS.indexOf(a) >= TIERS.indexOf(b) ? a : b;
}

/** The spec's `allow` and `tiers`, applied to the operations of one plan. */
export class Policy {
  readonly #counts;
  readonly #conditions = new Map<string, (scope: () => Scope) => boolean>();
  #plan: DataMap[] | undefined;

  constructor(
    readonly spec: Spec,
    readonly memory: Memory,
    readonly operations: readonly Operation[],
    readonly window: Window | undefined,
    /** A read of the whole target, where there is one. */
    readonly live?: Live,
  ) {
    this.#counts = countOperations(operations);
  }

  /** `item` is the live record, where the operation has one. */
  judge(operation: Operation, item: DataMap | undefined): Verdict {
    const holds = this.#evaluator(operation, item);
    const objection = (cause: Objection['cause'], reason: string, condition?: string): Objection => ({
      cause,
      reason,
      turnsOnItem: item !== undefined && condition !== undefined && variablesIn(condition).has('item'),
    });
    const { allow, tiers } = this.spec.document;
    const { op } = operation;
    try {
      const reason = this.#whyNotCovered(operation) ?? this.#whyBeyond(operation);
      if (reason) return objection('not-allowed', reason);
      const where = allow?.[op]?.where;
      if (where !== undefined && !holds(where))
        return objection('not-allowed', `allow.${op}.where does not hold`, where);
      const matches = tiers?.rules?.filter((rule) => holds(rule.when)) ?? [];
      const veto = matches.find((rule) => rule.tier === 'veto');
      if (veto) return objection('vetoed', veto.reason ?? `vetoed by the rule ${veto.when}`, veto.when);
      const tier =
        matches.length > 0 ? matches.map((rule) => rule.tier).reduce(stricter) : (tiers?.default ?? 'confirm');
      return tier === 'veto'
        ? objection('vetoed', 'no rule matches, and tiers.default is veto')
        : this.#raised(operation, tier);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      // The evaluator's message may quote a value.
      const detail = hasSensitive(this.spec.fields) ? '' : `: ${error.message}`;
      return objection('rule-failed', `a condition in the spec failed${detail}`);
    }
  }

  /** Whether `allow.delete` is about this record at all. One whose condition fails is, so that `judge` reports it. */
  coversDelete(operation: Operation, item: DataMap): boolean {
    const where = this.spec.document.allow?.delete?.where;
    try {
      return !this.#whyNotCovered(operation) && (where === undefined || this.#evaluator(operation, item)(where));
    } catch (error) {
      if (error instanceof ValueError) return true;
      throw error;
    }
  }

  #whyNotCovered({ op, key }: Operation): string | undefined {
    const allowed = this.spec.document.allow?.[op];
    if (!allowed) return `the spec has no allow.${op}`;
    const mustBeOurs = 'onlyOurs' in allowed && allowed.onlyOurs;
    return mustBeOurs && !this.memory.written.get(key)?.created ? 'this spec did not create it' : undefined;
  }

  #whyBeyond({ op, changed }: Operation): string | undefined {
    const allowed = this.spec.document.allow?.[op];
    const fields = allowed && 'fields' in allowed ? allowed.fields : undefined;
    const beyond = fields ? changed.filter((name) => !fields.includes(name)) : [];
    if (beyond.length > 0) return `allow.${op}.fields does not list ${beyond.join(', ')}`;
    const isTooMany = allowed?.max !== undefined && this.#counts[op] > allowed.max;
    return isTooMany ? `${this.#counts[op]} ${op}s are more than allow.${op}.max, which is ${allowed.max}` : undefined;
  }

  #raised(operation: Operation, tier: PlanTier): Verdict {
    const isDouble = operation.op === 'create' && this.live?.hasOutOfScope(operation.key);
    const concern =
      concernAbout(this.spec, this.memory, operation) ??
      (isDouble ? 'a record outside the scope has this key already' : undefined);
    if (concern) return { tier: 'confirm', concern };
    const isLasting =
      operation.op === 'delete' || (operation.op === 'append' && !this.spec.document.records.reversible);
    return { tier: isLasting ? 'confirm' : tier };
  }

  #evaluator(operation: Operation, item: DataMap | undefined): (condition: string) => boolean {
    let scope: Scope | undefined;
    const scopeOnce = (): Scope => (scope ??= { ...this.#view(operation), item: item ?? null, window: this.window });
    return (source) => this.#condition(source)(scopeOnce);
  }

  #condition(source: string): (scope: () => Scope) => boolean {
    let condition = this.#conditions.get(source);
    if (!condition) {
      const evaluate = compileCondition(source);
      condition = (scope) => evaluate(scope());
      if (variablesIn(source).has('plan')) {
        this.#plan ??= this.operations.map((operation) => this.#view(operation));
        condition = (scope) => evaluate({ ...scope(), plan: this.#plan });
      }
      this.#conditions.set(source, condition);
    }
    return condition;
  }

  #view({ op, key, before, after, changed }: Operation): DataMap {
    const { fields } = this.spec;
    return { op, key, before: before && dataOf(fields, before), after: after && dataOf(fields, after), changed };
  }
}

/** Whether an operation's verdict can depend on which other operations share its plan. */
export function looksAtWholePlan({ document: { allow, tiers } }: Spec): boolean {
  const conditions = [
    ...Object.values(allow ?? {}).map((entry) => entry.where),
    ...(tiers?.rules ?? []).map((rule) => rule.when),
  ];
  return conditions.some((source) => source !== undefined && variablesIn(source).has('plan'));
}
