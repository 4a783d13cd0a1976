import type { ASTNode } from '@marcbachmann/cel-js';
import { isMap } from '../data.ts';
import { ValueError } from '../errors.ts';
import { type Access, member, missing } from './access.ts';
import { calculate, isNumeric } from './arithmetic.ts';
import { charge, costSoFar } from './cost.ts';
import { functionNamed } from './functions.ts';
import { mismatch, standard, TYPE_NAMES } from './library.ts';
import { decide, LOOP_RUNNERS, present, truth } from './loops.ts';
import { mapKey, OPERATORS } from './operators.ts';
import { ambient } from './spelling.ts';
import { type Binding, bindingOf, freeVariables, LOOPS, namespaceOf, walk } from './tree.ts';

/*
 * Turns the library's syntax tree into closures. Its evaluator is not used, because rules that guard a write need
 * what it cannot give: a cost limit, exact numbers inside lists and maps, and data with keys such as `constructor`.
 */

export type Scope = Readonly<Record<string, unknown>>;

/** Undefined is CEL's empty optional. An optional that has a value is just that value. */
type Evaluate = (scope: Scope) => unknown;

/** The variables of the macros around a node. An expression cannot call itself, so one cell for each is enough. */
type Locals = ReadonlyMap<string, { value: unknown }>;

const WORTH_REMEMBERING = 100;
const STEPS_TO_ALLOCATE = 10;

function variable(name: string, locals: Locals): Evaluate {
  const cell = locals.get(name);
  if (cell) return () => cell.value;
  if (TYPE_NAMES.includes(name)) {
    const type = standard(name, name)();
    return () => type;
  }
  return (scope) => {
    const value = Object.hasOwn(scope, name) ? scope[name] : undefined;
    if (value === undefined) throw new ValueError(`\`${name}\` is not known here`, 'correct the name');
    return value;
  };
}

/** After one `.?`, the rest of a path is optional too. */
function isOptional(node: ASTNode): boolean {
  if (node.op === '.' || node.op === '[]') return isOptional(node.args[0]);
  return node.op === '.?' || node.op === '[?]';
}

function access(node: Access, locals: Locals, optional = isOptional(node)): Evaluate {
  const [left, right] = node.args;
  const ownerOf = build(left, locals);
  const keyOf = typeof right === 'string' ? () => right : build(right, locals);
  return (scope) => {
    const owner = ownerOf(scope);
    const value = member(owner, keyOf(scope));
    if (value === undefined && owner !== undefined && !optional) throw missing(node, owner);
    return value;
  };
}

function bind({ macro, variable: name, outside, inside }: Binding, locals: Locals): Evaluate {
  const cell: { value: unknown } = { value: undefined };
  const source = build(outside, locals);
  const bodies = inside.map((node) => {
    const body = build(node, new Map(locals).set(name, cell));
    let steps = 0;
    walk(node, ({ op }) => {
      steps += op === 'list' || op === 'map' ? STEPS_TO_ALLOCATE : 1;
    });
    return (scope: Scope) => (value: unknown) => {
      charge(steps);
      cell.value = value;
      return body(scope);
    };
  });
  return (scope) => {
    const value = source(scope);
    const [first = () => undefined, second] = bodies.map((body) => body(scope));
    if (macro === 'bind') return first(value);
    const list = isMap(value) ? Object.keys(value) : value;
    if (!Array.isArray(list)) throw mismatch(macro, [value]);
    if (list !== value) charge(list.length);
    return LOOP_RUNNERS[macro](list, first, second);
  };
}

function call(node: Extract<ASTNode, { op: 'call' | 'rcall' }>, locals: Locals): Evaluate {
  const [name] = node.args;
  const namespace = namespaceOf(node);
  const nodes = node.op === 'call' ? node.args[1] : [...(namespace ? [] : [node.args[1]]), ...node.args[2]];
  if (name === 'has' && nodes.length === 1 && (nodes[0]?.op === '.' || nodes[0]?.op === '[]')) {
    const find = access(nodes[0], locals, true);
    return (scope) => find(scope) !== undefined;
  }
  if (name === 'has') throw new ValueError('`has` needs a field', 'write it as has(row.phone)');
  if (LOOPS.some((loop) => loop === name)) {
    throw new ValueError(`\`${name}\` needs a variable and an expression`, `write it as rows.${name}(r, …)`);
  }
  const args = nodes.map((arg) => build(arg, locals));
  const [first, second] = args;
  if (namespace === 'optional' && name === 'none' && !first) return () => undefined;
  if (namespace === 'optional' && name === 'of' && first && !second) return first;
  if ((name === 'orValue' || name === 'or') && first && second && args.length === 2) {
    return (scope) => {
      const value = first(scope);
      return value === undefined ? second(scope) : value;
    };
  }
  const run = functionNamed(name, args.length, [...LOOPS, 'has', 'orValue']);
  return (scope) => run(args.map((arg) => arg(scope)));
}

/**
 * A costly part keeps its result while its variables stay the same objects. So a total over `plan` is computed once,
 * although the rule runs for each operation, and a list that is built for a look-up keeps its index.
 */
function remembered(node: ASTNode, locals: Locals, evaluate: Evaluate): Evaluate {
  const inputs = [...freeVariables(node, [...locals.keys()])].map((name): Evaluate => {
    const cell = locals.get(name);
    return cell ? () => cell.value : (scope) => scope[name];
  });
  inputs.push(() => ambient.spelling);
  let last: { inputs: unknown[]; result: unknown } | undefined;
  return (scope) => {
    if (last?.inputs.every((input, at) => input === inputs[at]?.(scope))) return last.result;
    const before = costSoFar();
    const result = evaluate(scope);
    last = costSoFar() - before < WORTH_REMEMBERING ? undefined : { inputs: inputs.map((read) => read(scope)), result };
    return result;
  };
}

/** Throws a `ValueError` for a call that no value could make right. */
export function build(node: ASTNode, locals: Locals = new Map()): Evaluate {
  const part = (child: ASTNode) => build(child, locals);
  switch (node.op) {
    case 'value':
      return () => node.args;
    case 'id':
      return variable(node.args, locals);
    case '.':
    case '.?':
    case '[]':
    case '[?]':
      return access(node, locals);
    case 'call':
    case 'rcall': {
      const binding = bindingOf(node);
      return remembered(node, locals, binding ? bind(binding, locals) : call(node, locals));
    }
    case 'list': {
      const elements = node.args.map(part);
      return (scope) => present(elements.map((element) => element(scope)));
    }
    case 'map': {
      const entries = node.args.map(([key, value]) => [part(key), part(value)] as const);
      return (scope) => {
        const pairs = entries.map(([key, value]) => [mapKey(key(scope)), value(scope)]);
        return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
      };
    }
    case '?:': {
      const [condition, yes, no] = [part(node.args[0]), part(node.args[1]), part(node.args[2])];
      return (scope) => (truth(condition(scope)) ? yes(scope) : no(scope));
    }
    case '||':
    case '&&': {
      const sides = node.args.map(part);
      return (scope) => decide(node.op === '||', sides, (side) => side(scope));
    }
    case '!_': {
      const operand = part(node.args);
      return (scope) => !truth(operand(scope));
    }
    case '-_': {
      const operand = part(node.args);
      return (scope) => {
        const value = operand(scope);
        if (!isNumeric(value)) throw mismatch('-', [value]);
        return calculate('-', 0n, value);
      };
    }
    default: {
      const [operate, left, right] = [OPERATORS[node.op], part(node.args[0]), part(node.args[1])];
      const evaluate: Evaluate = (scope) => operate(left(scope), right(scope));
      return node.op === '+' ? remembered(node, locals, evaluate) : evaluate;
    }
  }
}
