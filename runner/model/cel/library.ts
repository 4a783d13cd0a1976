import { type ASTNode, Environment, EvaluationError } from '@marcbachmann/cel-js';
import { ValueError } from '../errors.ts';
import { kindOf } from '../values/spelling.ts';
import { chargeText } from './cost.ts';

/** cel-js gives the grammar, and the standard functions and types that need no change. */
const library = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  limits: { maxDepth: 100 },
});

export const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];

export function parse(source: string): ASTNode {
  return library.parse(source).ast;
}

export function mismatch(name: string, args: readonly unknown[]): ValueError {
  const fix = args.includes(undefined)
    ? 'give it a default with .orValue(…)'
    : args.includes(null)
      ? 'test for null first: x != null && …'
      : 'convert with decimal(…), int(…), string(…) or timestamp(…); CSV cells are text';
  return new ValueError(`\`${name}\` cannot take ${args.map(kindOf).join(' and ')}`, fix);
}

/** Hands one call or operator to the library. Its arguments are `a`, `b` and `c` in the template. */
export function standard(name: string, template: string): (...args: unknown[]) => unknown {
  let evaluate: ((context: Record<string, unknown>) => unknown) | undefined;
  return (...args) => {
    for (const arg of args) if (typeof arg === 'string' || arg instanceof Uint8Array) chargeText(arg.length);
    const [a, b, c] = args;
    try {
      evaluate ??= library.parse(template);
      return evaluate({ a, b, c });
    } catch (error) {
      // The library's own messages quote the values, which may be sensitive.
      if (!(error instanceof EvaluationError) || /overload|variable|type$/.test(error.code)) throw mismatch(name, args);
      throw new ValueError(`\`${name}\` failed: ${error.code.replaceAll('_', ' ')}`, 'correct the value');
    }
  };
}

/** The library's functions, each with whether it is a method and how many arguments it has, the receiver included. */
export function standardFunctions(): { name: string; method: boolean; arity: number }[] {
  return library.getDefinitions().functions.flatMap(({ name, receiverType, params }) => {
    const special = params.some(({ type }) => type === 'ast') || /^optional|Namespace$/.test(receiverType ?? '');
    return special
      ? []
      : [{ name, method: Boolean(receiverType), arity: params.length + Number(Boolean(receiverType)) }];
  });
}
