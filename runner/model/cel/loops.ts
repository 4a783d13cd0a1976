import { ValueError } from '../errors.ts';
import { kindOf } from '../values/spelling.ts';
import { sortBy } from './collection-functions.ts';
import { CostError, charge } from './cost.ts';
import { groupInto } from './operators.ts';
import type { LoopName } from './tree.ts';

type Body = (element: unknown) => unknown;

/** Making an error takes about as long as this many steps. */
const ERROR_STEPS = 100;

export function truth(value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw new ValueError(`a condition gave ${kindOf(value)}, not true or false`, 'write a comparison');
}

/** CEL's `||` and `&&`, and their loops: one decisive answer outweighs errors, whichever comes first. */
export function decide<T>(decisive: boolean, cases: readonly T[], answer: (one: T) => unknown): boolean {
  let failure: ValueError | undefined;
  for (const one of cases) {
    try {
      if (truth(answer(one)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof ValueError) || error instanceof CostError) throw error;
      charge(ERROR_STEPS);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

export function present<T>(values: T[]): T[] {
  return values.includes(undefined as T) ? values.filter((value) => value !== undefined) : values;
}

function filter(list: unknown[], body: Body): unknown[] {
  return list.filter((element) => truth(body(element)));
}

function groupBy(list: unknown[], body: Body): unknown[] {
  const keyed = list.map((element) => ({ element, key: body(element) ?? null }));
  return [...groupInto(keyed, ({ key }) => key).values()].map((group) => ({
    key: group[0]?.key,
    items: group.map(({ element }) => element),
  }));
}

export const LOOP_RUNNERS: Record<LoopName, (list: unknown[], body: Body, second?: Body) => unknown> = {
  all: (list, body) => decide(false, list, body),
  exists: (list, body) => decide(true, list, body),
  exists_one: (list, body) => filter(list, body).length === 1,
  filter,
  map: (list, body, second) => present(second ? filter(list, body).map(second) : list.map(body)),
  groupBy,
  sortBy,
};
