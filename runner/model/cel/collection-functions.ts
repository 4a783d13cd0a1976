import { type DataMap, isMap } from '../data.ts';
import { ValueError } from '../errors.ts';
import { calculate, isNumeric, type Numeric } from './arithmetic.ts';
import { charge } from './cost.ts';
import { mismatch } from './library.ts';
import { compare, groupInto, identity } from './operators.ts';
import { type Functions, type Overload, takes } from './overload.ts';

function walked<T>(list: T[]): T[] {
  charge(list.length);
  return list;
}

function sum(list: unknown[]): Numeric {
  return walked(list).reduce<Numeric>((total, element) => {
    if (!isNumeric(element)) throw mismatch('sum', [element]);
    return calculate('+', total, element);
  }, 0n);
}

function extreme(name: 'min' | 'max'): Overload[] {
  const better = (a: unknown, b: unknown) => (compare(a, b, name) > 0 === (name === 'max') ? a : b);
  const ofList = (list: unknown[]) => {
    if (list.length === 0) throw new ValueError(`an empty list has no ${name}`, 'test its size first');
    return walked(list).reduce(better);
  };
  return [takes(['list'], ofList), takes(['any', 'any'], better)];
}

export function sortBy<T>(list: T[], keyOf: (element: T) => unknown): T[] {
  charge(list.length * Math.log2(list.length + 1));
  const keyed = list.map((element) => ({ element, key: keyOf(element) }));
  return keyed.sort((a, b) => compare(a.key, b.key, 'sort')).map(({ element }) => element);
}

function flatten(list: unknown[]): unknown[] {
  for (const element of list) charge(Array.isArray(element) ? element.length + 1 : 1);
  return list.flat();
}

function entries(map: DataMap): [string, unknown][] {
  return walked(Object.entries(map));
}

const indexes = new WeakMap<unknown[], Map<string, Map<string, unknown[]>>>();

function valueAt(element: unknown, path: string): unknown {
  if (!isMap(element)) return undefined;
  if (Object.hasOwn(element, path)) return element[path];
  const dot = path.indexOf('.');
  return dot > 0 ? valueAt(valueAt(element, path.slice(0, dot)), path.slice(dot + 1)) : undefined;
}

function indexBy(list: unknown[], path: string): Map<string, unknown[]> {
  const index = groupInto(list, (element) => valueAt(element, path));
  if (list.length === 0 || index.get(identity(undefined))?.length !== list.length) return index;
  throw new ValueError(`no element of the list has \`${path}\``, "correct the field's name");
}

/** A list is indexed once for each field, so that a look-up for every row takes linear time in all. */
function lookupAll(list: unknown[], path: string, value: unknown): unknown[] {
  const byPath = indexes.get(list) ?? new Map<string, Map<string, unknown[]>>();
  const index = byPath.get(path) ?? indexBy(list, path);
  indexes.set(list, byPath.set(path, index));
  return index.get(identity(value)) ?? [];
}

function tryLookup(list: unknown[], path: string, value: unknown): unknown {
  const found = lookupAll(list, path, value);
  if (found.length < 2) return found[0];
  throw new ValueError(`the look-up found ${found.length} elements with this \`${path}\``, 'remove the duplicates');
}

function lookup(list: unknown[], path: string, value: unknown): unknown {
  const found = tryLookup(list, path, value);
  if (found !== undefined) return found;
  throw new ValueError(`the look-up found no element with this \`${path}\``, 'add one, or use tryLookup(…)');
}

export const collectionFunctions: Functions = {
  size: [takes(['list'], (list) => BigInt(list.length)), takes(['map'], (map) => BigInt(entries(map).length))],
  sum: [takes(['list'], sum)],
  min: extreme('min'),
  max: extreme('max'),
  distinct: [takes(['list'], (list) => [...groupInto(list, (element) => element).values()].map(([first]) => first))],
  sort: [takes(['list'], (list) => sortBy(list, (element) => element))],
  reverse: [takes(['list'], (list) => walked(list).toReversed())],
  flatten: [takes(['list'], flatten)],
  slice: [takes(['list', 'int', 'int'], (list, from, to) => walked(list.slice(Number(from), Number(to))))],
  merge: [takes(['map', 'map'], (base, over) => Object.fromEntries([...entries(base), ...entries(over)]))],
  lookup: [takes(['list', 'text', 'any'], lookup)],
  tryLookup: [
    takes(['list', 'text', 'maybe'], (list, path, value) =>
      value === undefined ? value : tryLookup(list, path, value),
    ),
  ],
  lookupAll: [takes(['list', 'text', 'any'], lookupAll)],
};
