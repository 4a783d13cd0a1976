import type { Adapter } from '../runner/model/adapter.ts';

/** Every kind of target, by the `type` that a spec gives. */
export const adapters: Readonly<Record<string, Adapter>> = {};
