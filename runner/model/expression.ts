import { Environment } from '@marcbachmann/cel-js';
import type { Data } from './data.ts';
import { messageOf, ValueError } from './errors.ts';

export type Scope = Readonly<Record<string, unknown>>;

/** Gives undefined for an empty optional, such as `row.?phone`. Throws a `ValueError`. */
export type Expression = (scope: Scope) => Data | undefined;

const language = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
});

export function compile(source: string): Expression {
  const evaluate = language.parse(source);
  return (scope) => {
    try {
      return evaluate(scope);
    } catch (error) {
      throw new ValueError(messageOf(error), 'correct the expression');
    }
  };
}

export function compileCondition(source: string): (scope: Scope) => boolean {
  const evaluate = compile(source);
  return (scope) => {
    const result = evaluate(scope);
    if (typeof result === 'boolean') return result;
    throw new ValueError(`\`${source}\` is neither true nor false`, 'write a comparison');
  };
}
