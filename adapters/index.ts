import type { Adapter } from '../runner/model/adapter.ts';
import { folder } from './folder/index.ts';
import { git } from './git/index.ts';
import { http } from './http/index.ts';
import { postgres } from './postgres/index.ts';
import { smtp } from './smtp/index.ts';

/** Every kind of target, by the `type` that a spec gives. */
export const adapters: Readonly<Record<string, Adapter>> = {
  folder,
  git,
  http,
  postgres,
  smtp,
};
