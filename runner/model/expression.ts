import { type ASTNode, ParseError } from '@marcbachmann/cel-js';
import { build, type Scope } from './cel/build.ts';
import { resetCost } from './cel/cost.ts';
import { parse, TYPE_NAMES } from './cel/library.ts';
import { compilePattern } from './cel/regex.ts';
import { ambient, NO_SPELLING } from './cel/spelling.ts';
import { freeVariables, isDeeperThan, memberOf, walk } from './cel/tree.ts';
import type { Data } from './data.ts';
import { ValueError } from './errors.ts';
import { nearest } from './suggest.ts';
import { kindOf, type Spelling } from './values/spelling.ts';
import { checkedZone } from './values/zone.ts';

export type { Scope };

/**
 * Gives undefined for an empty optional, such as `row.?phone`. Throws a `ValueError`, which never quotes a value.
 * Over evidence, pass its `spelling`, so that `decimal(row.x)` reads text as a field of that type would.
 * Results are remembered by the identity of the scope's values, so those must not change once they have been seen.
 */
export type Expression = (scope: Scope, spelling?: Spelling) => Data | undefined;

const LONGEST_EXPRESSION = 10_000;
const DEEPEST = 250;
const SYNTAX_FIX = `correct the expression; plain text needs quotes of its own, as in '"text"'`;

const trees = new Map<string, ASTNode>();
const compiled = new Map<string, Expression>();

function tooDeep(): ValueError {
  return new ValueError(`the expression nests or chains more than ${DEEPEST} parts`, 'split it into `steps`');
}

function treeOf(source: string): ASTNode {
  if (source.length > LONGEST_EXPRESSION) {
    throw new ValueError(`the expression has more than ${LONGEST_EXPRESSION} characters`, 'split it into `steps`');
  }
  try {
    const tree = trees.get(source) ?? parse(source);
    if (isDeeperThan(tree, DEEPEST)) throw tooDeep();
    trees.set(source, tree);
    return tree;
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep();
    if (!(error instanceof ParseError)) throw error;
    const summary = error.summary.replace(/^./, (first) => first.toLowerCase());
    const place = error.range ? ` at character ${error.range.start + 1}` : '';
    throw new ValueError(`the expression is not valid CEL: ${summary}${place}`, SYNTAX_FIX);
  }
}

export function compile(source: string): Expression {
  const known = compiled.get(source);
  if (known) return known;
  const evaluate = build(treeOf(source));
  const expression: Expression = (scope, spelling = NO_SPELLING) => {
    resetCost();
    ambient.spelling = spelling;
    try {
      return evaluate(scope) as Data | undefined;
    } catch (error) {
      // Such as a timestamp that a duration has carried past the end of the calendar.
      throw error instanceof RangeError ? new ValueError('a value is out of range', 'correct the value') : error;
    }
  };
  compiled.set(source, expression);
  return expression;
}

export function compileCondition(source: string): (scope: Scope, spelling?: Spelling) => boolean {
  const evaluate = compile(source);
  return (scope, spelling) => {
    const result = evaluate(scope, spelling);
    if (typeof result === 'boolean') return result;
    throw new ValueError(`\`${source}\` gave ${kindOf(result)}, which is neither true nor false`, 'write a comparison');
  };
}

/** Patterns and time zones that are written out can be checked before any data is read. */
function checkLiteral(node: ASTNode): void {
  if (node.op === 'value' && /^0\d/.test(node.input.slice(node.start, node.end))) {
    throw new ValueError('a number would lose its leading zero', 'for a code, put quotes around it: "01067"');
  }
  if (node.op !== 'call' && node.op !== 'rcall') return;
  const [name, , last, ...more] = [node.args].flat(2) as [string, ...ASTNode[]];
  if (more.length > 0 || last?.op !== 'value' || typeof last.args !== 'string') return;
  if (/^(?:matches|capture|captureAll)$/.test(name)) compilePattern(last.args);
  if (/^(?:timestamp|date|time|get[A-Z]\w+)$/.test(name)) checkedZone(last.args);
}

function unknownVariable(name: string, variables: readonly string[], alone: boolean): ValueError {
  const meant = nearest(name, variables);
  const known = `this place sees ${variables.join(', ') || 'no variables'}`;
  const column = variables.includes('row') ? `row.${name} for a column, or ` : '';
  const fix = meant
    ? `did you mean \`${meant}\`?`
    : alone
      ? `write ${column}'"${name}"' for plain text; ${known}`
      : known;
  return new ValueError(`\`${name}\` is not known here`, fix);
}

/** What is wrong with an expression, as far as that shows without data. */
export function checkExpression(
  source: string,
  variables: readonly string[],
): { message: string; fix: string } | undefined {
  try {
    compile(source);
    const tree = treeOf(source);
    const stranger = [...freeVariables(tree)].find((name) => !variables.includes(name));
    if (stranger) throw unknownVariable(stranger, variables, tree.op === 'id');
    walk(tree, checkLiteral);
    return undefined;
  } catch (error) {
    if (error instanceof ValueError) return { message: error.message, fix: error.fix };
    throw error;
  }
}

/** `checkExpression` reports a source that does not parse. To the questions below, it just names nothing. */
function parsedOrNull(source: string): ASTNode {
  try {
    return treeOf(source);
  } catch {
    return treeOf('null');
  }
}

export function variablesIn(source: string): Set<string> {
  return freeVariables(parsedOrNull(source));
}

/**
 * The x in `row.x` and `row["x"]`. With `needed`, those that must exist: not `row.?x`, and none that the expression
 * tests with `has(row.x)`.
 */
export function membersOf(source: string, variable: string, which: 'needed' | 'all' = 'needed'): Set<string> {
  const [named, tested] = [new Set<string>(), new Set<string>()];
  walk(parsedOrNull(source), (node, bound, parent) => {
    const found = memberOf(node);
    if (found?.variable !== variable || bound.includes(variable)) return;
    if (which === 'needed' && parent?.op === 'call' && parent.args[0] === 'has') tested.add(found.member);
    if (which === 'all' || !node.op.includes('?')) named.add(found.member);
  });
  return new Set([...named].filter((member) => !tested.has(member)));
}

/** The texts in `op == "x"`, `op in ["x"]`, `"x" in changed` and `changed == ["x"]`. */
export function textsComparedWith(source: string, variable: string): Set<string> {
  const texts = new Set<string>();
  walk(parsedOrNull(source), (node, bound) => {
    if ((node.op !== '==' && node.op !== '!=' && node.op !== 'in') || bound.includes(variable)) return;
    if (!node.args.some(({ op, args }) => op === 'id' && args === variable)) return;
    for (const { op, args } of node.args.flatMap((side) => (side.op === 'list' ? side.args : side))) {
      if (op === 'value' && typeof args === 'string') texts.add(args);
    }
  });
  return texts;
}

/** Whether a variable may have this name: CEL keeps some for itself. */
export function isFreeName(name: string): boolean {
  return parsedOrNull(name).op === 'id' && ![...TYPE_NAMES, 'cel', 'optional'].includes(name);
}
