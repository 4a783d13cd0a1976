import { resolve } from 'node:path';
import { readSpec, specFiles } from '../../config/work-tree.ts';
import { InputError } from '../../model/errors.ts';
import type { Input } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import { takesInput } from '../../stages/evidence/read-sources.ts';

/** `--input` names a file from the current folder. */
export function inputFrom(cwd: string, input: string | Input | undefined): Input | undefined {
  return typeof input === 'string' ? { path: resolve(cwd, input) } : input;
}

/** The spec files to plan. An input is meant for one spec: where several are named, the only one that takes any. */
export function filesToPlan(root: string, names: readonly string[], input: Input | undefined): string[] {
  const named = specFiles(root, names);
  if (named.length === 0)
    throw new InputError({ message: 'there are no specs', fix: 'put one in specs/, or run `writepath init`' });
  if (!input || named.length === 1) return named;
  const takers = named.filter((file) => {
    const spec = specIfValid(root, file);
    return spec !== undefined && takesInput(spec);
  });
  if (takers.length === 1) return takers;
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
