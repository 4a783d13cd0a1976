import { resolve } from 'node:path';
import { readSpec } from '../../config/work-tree.ts';
import { InputError } from '../../model/errors.ts';
import type { Input } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import { takesInput } from '../../stages/evidence/read-sources.ts';

/** `--input` names a file from the current folder. */
export function inputFrom(cwd: string, input: string | Input | undefined): Input | undefined {
  return typeof input === 'string' ? { path: resolve(cwd, input) } : input;
}

/** An input is meant for one spec. Where none is named, that is the only one that takes any. */
export function addressee<T>(candidates: readonly T[], specOf: (candidate: T) => Spec | undefined): T[] {
  const takers =
    candidates.length === 1
      ? candidates
      : candidates.filter((candidate) => {
          const spec = specOf(candidate);
          return spec !== undefined && takesInput(spec);
        });
  if (takers.length === 1) return [...takers];
  throw new InputError({
    message: `${takers.length} of these specs take input`,
    fix: 'name the one spec that --input is for',
  });
}

export function specIfValid(root: string, file: string): Spec | undefined {
  try {
    return readSpec(root, file);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
