import type { Adapter } from '../runner/model/adapter.ts';
import { folder } from './folder/index.ts';
import { git } from './git/index.ts';

/** Every kind of target, by the `type` that a spec gives. */
export const adapters: Readonly<Record<string, Adapter>> = {
  folder,
  git,
};
