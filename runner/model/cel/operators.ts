import type { BinaryOperator } from '@marcbachmann/cel-js';
import { isMap } from '../data.ts';
import { ValueError } from '../errors.ts';
import { compareText } from '../order.ts';
import { PLAIN_NUMBER } from '../values/number.ts';
import { kindOf } from '../values/spelling.ts';
import { type ArithmeticOperator, calculate, compareNumbers, exact, isNumeric } from './arithmetic.ts';
import { charge, chargeText } from './cost.ts';
import { mismatch, standard } from './library.ts';

type Operator = (a: unknown, b: unknown) => unknown;

const standardEquals = standard('==', 'a == b');
const standardLess = standard('<', 'a < b');
/** Shorter lists are searched faster than they are indexed. */
const WORTH_AN_INDEX = 32;

/** A CSV cell "0" is not the number 0. Answering so would let `row.seats != 0` pass every row in silence. */
function textEquals(text: string, other: unknown): boolean {
  if (typeof other === 'string') {
    if (text.length === other.length) chargeText(text.length);
    return text === other;
  }
  const confusable = isNumeric(other)
    ? PLAIN_NUMBER.test(text)
    : other instanceof Date || (typeof other === 'boolean' && /^(?:true|false)$/i.test(text));
  if (confusable) throw mismatch('==', [text, other]);
  return false;
}

function equals(a: unknown, b: unknown): boolean {
  if (typeof a === 'string') return textEquals(a, b);
  if (typeof b === 'string') return textEquals(b, a);
  if (a === b) return true;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b) === 0;
  if (typeof a !== 'object' || typeof b !== 'object' || kindOf(a) !== kindOf(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    charge(a.length === b.length ? a.length : 1);
    return a.length === b.length && a.every((element, at) => equals(element, b[at]));
  }
  if (!isMap(a) || !isMap(b)) return standardEquals(a, b) === true;
  const keys = Object.keys(a);
  charge(keys.length);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equals(a[key], b[key]));
}

export function compare(a: unknown, b: unknown, name: string): number {
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
  if (typeof a === 'string' && typeof b === 'string') {
    chargeText(Math.min(a.length, b.length));
    return compareText(a, b);
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    charge(a.length);
    const order = a.reduce((first, part, at) => first || (at < b.length ? compare(part, b[at], name) : 1), 0);
    return order || a.length - b.length;
  }
  if (kindOf(a) !== kindOf(b) || a === null || a === undefined || isMap(a)) throw mismatch(name, [a, b]);
  return standardLess(a, b) ? -1 : Number(standardLess(b, a));
}

/** Text that is the same for equal values, and also for 7 and "7": one source is often CSV and the other JSON. */
export function identity(value: unknown): string {
  if (typeof value === 'string') {
    chargeText(value.length);
    return `"${value}`;
  }
  charge(1);
  if (isNumeric(value)) return `"${typeof value === 'bigint' ? value : exact(value).toFixed()}`;
  if (value instanceof Date) return `@${value.getTime()}`;
  const framed = (part: unknown) => {
    const text = identity(part);
    return `${text.length}:${text}`;
  };
  if (Array.isArray(value)) return `[${value.map(framed).join('')}`;
  return isMap(value) ? `{${Object.entries(value).map(framed).sort().join('')}` : String(value);
}

export function groupInto<T>(list: readonly T[], keyOf: (element: T) => unknown): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const element of list) {
    const key = identity(keyOf(element));
    const group = groups.get(key);
    if (group) group.push(element);
    else groups.set(key, [element]);
  }
  return groups;
}

const memberIndexes = new WeakMap<unknown[], Map<string, unknown[]>>();

function candidates(list: unknown[], value: unknown): unknown[] {
  if (list.length < WORTH_AN_INDEX) return list;
  const index = memberIndexes.get(list) ?? groupInto(list, (element) => element);
  memberIndexes.set(list, index);
  return index.get(identity(value)) ?? [];
}

/** The key under which a map holds this value. Maps are JSON's, so a whole number stands for its digits. */
export function mapKey(key: unknown): string {
  if (typeof key === 'string' || typeof key === 'bigint' || typeof key === 'boolean') return String(key);
  throw new ValueError(`${kindOf(key)} cannot be a map's key`, 'use text or a whole number');
}

function contains(value: unknown, collection: unknown): boolean {
  if (Array.isArray(collection)) return candidates(collection, value).some((element) => equals(value, element));
  if (isMap(collection)) return value !== null && Object.hasOwn(collection, mapKey(value));
  throw mismatch('in', [value, collection]);
}

function arithmetic(operator: ArithmeticOperator): Operator {
  const others = standard(operator, `a ${operator} b`);
  return (a, b) => (isNumeric(a) && isNumeric(b) ? calculate(operator, a, b) : others(a, b));
}

const addOthers = arithmetic('+');

function add(a: unknown, b: unknown): unknown {
  if (typeof a === 'string' && typeof b === 'string') {
    chargeText(a.length + b.length);
    return a + b;
  }
  if (!Array.isArray(a) || !Array.isArray(b)) return addOthers(a, b);
  charge(a.length + b.length);
  return a.concat(b);
}

export const OPERATORS: Record<BinaryOperator, Operator> = {
  '==': equals,
  '!=': (a, b) => !equals(a, b),
  '<': (a, b) => compare(a, b, '<') < 0,
  '<=': (a, b) => compare(a, b, '<=') <= 0,
  '>': (a, b) => compare(a, b, '>') > 0,
  '>=': (a, b) => compare(a, b, '>=') >= 0,
  in: contains,
  '+': add,
  '-': arithmetic('-'),
  '*': arithmetic('*'),
  '/': arithmetic('/'),
  '%': arithmetic('%'),
};
