import { ValueError } from '../errors.ts';
import { suggest } from '../suggest.ts';
import { collectionFunctions } from './collection-functions.ts';
import { mismatch, standard, standardFunctions } from './library.ts';
import { scalarFunctions } from './scalar-functions.ts';
import { timeFunctions } from './time-functions.ts';

export const OWN_FUNCTIONS = new Map(Object.entries({ ...scalarFunctions, ...collectionFunctions, ...timeFunctions }));

let inherited: ReturnType<typeof standardFunctions> | undefined;

/** Every function can be called as `f(a, b)` and as `a.f(b)`. Ours are tried first, then the library's. */
export function functionNamed(name: string, arity: number, macros: readonly string[]): (args: unknown[]) => unknown {
  inherited ??= standardFunctions();
  const own = OWN_FUNCTIONS.get(name) ?? [];
  const theirs = inherited.filter((entry) => entry.name === name);
  const arities = new Set([...own.map(({ tests }) => tests.length), ...theirs.map((entry) => entry.arity)]);
  if (arities.size === 0) {
    const known = new Set([...macros, ...OWN_FUNCTIONS.keys(), ...inherited.map((entry) => entry.name)]);
    throw new ValueError(`there is no function \`${name}\``, suggest(name, [...known]));
  }
  if (!arities.has(arity)) {
    const counts = [...arities].sort().join(' or ');
    throw new ValueError(`\`${name}\` is given ${arity} values`, `give ${counts}, counting the one before the dot`);
  }
  const overloads = own.filter(({ tests }) => tests.length === arity);
  const entry = theirs.find((candidate) => candidate.arity === arity);
  const names = ['a', 'b', 'c'].slice(0, arity);
  const otherwise = entry && standard(name, entry.method ? `a.${name}(${names.slice(1)})` : `${name}(${names})`);
  return (args) => {
    const overload = overloads.find(({ tests }) => tests.every((test, at) => test(args[at])));
    if (overload) return overload.run(...args);
    if (otherwise) return otherwise(...args);
    throw mismatch(name, args);
  };
}
