import type { ASTNode } from '@marcbachmann/cel-js';
import { TYPE_NAMES } from './library.ts';

export const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map', 'groupBy', 'sortBy'] as const;
export type LoopName = (typeof LOOPS)[number];

/** A macro that names a value: `list.map(x, …)` or `cel.bind(x, value, …)`. The name holds in `inside` only. */
export interface Binding {
  macro: LoopName | 'bind';
  variable: string;
  outside: ASTNode;
  inside: ASTNode[];
}

/** The `cel` in `cel.bind` and the `optional` in `optional.none` are no variables. */
export function namespaceOf(node: ASTNode): string | undefined {
  const receiver = node.op === 'rcall' ? node.args[1] : undefined;
  return receiver?.op === 'id' && ['cel', 'optional'].includes(receiver.args) ? receiver.args : undefined;
}

export function bindingOf(node: ASTNode): Binding | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, receiver, [variable, first, ...rest]] = node.args;
  if (variable?.op !== 'id' || !first) return undefined;
  if (name === 'bind' && namespaceOf(node) === 'cel' && rest.length === 1) {
    return { macro: name, variable: variable.args, outside: first, inside: rest };
  }
  const macro = LOOPS.find((loop) => loop === name);
  if (!macro || rest.length > Number(macro === 'map')) return undefined;
  return { macro, variable: variable.args, outside: receiver, inside: [first, ...rest] };
}

function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  const parts: unknown[] = [node.args].flat(2).slice(namespaceOf(node) ? 2 : 0);
  return parts.filter((part): part is ASTNode => typeof part === 'object');
}

/** Whether a node has more than this many levels below it. A long chain such as `a + b + …` has one for each link. */
export function isDeeperThan(node: ASTNode, levels: number): boolean {
  return levels < 0 || childrenOf(node).some((child) => isDeeperThan(child, levels - 1));
}

type Visitor = (node: ASTNode, bound: readonly string[], parent: ASTNode | undefined) => void;

/** Visits every node, with the names that macros around it have bound. */
export function walk(node: ASTNode, visit: Visitor, bound: readonly string[] = [], parent?: ASTNode): void {
  visit(node, bound, parent);
  const binding = bindingOf(node);
  for (const child of binding ? [binding.outside] : childrenOf(node)) walk(child, visit, bound, node);
  for (const child of binding?.inside ?? []) walk(child, visit, [...bound, binding?.variable ?? ''], node);
}

/** The names that an expression takes from outside itself. A type's name counts only where a macro has taken it. */
export function freeVariables(root: ASTNode, locals: readonly string[] = []): Set<string> {
  const names = new Set<string>();
  walk(root, (node, bound) => {
    if (node.op !== 'id' || bound.includes(node.args)) return;
    if (!TYPE_NAMES.includes(node.args) || locals.includes(node.args)) names.add(node.args);
  });
  return names;
}

/** `row.x` and `row["x"]` as the variable and the member. */
export function memberOf(node: ASTNode): { variable: string; member: string } | undefined {
  if (node.op !== '.' && node.op !== '[]' && node.op !== '.?' && node.op !== '[?]') return undefined;
  const [owner, key] = node.args;
  const member = typeof key === 'string' ? key : key.op === 'value' ? key.args : undefined;
  return owner.op === 'id' && typeof member === 'string' ? { variable: owner.args, member } : undefined;
}
