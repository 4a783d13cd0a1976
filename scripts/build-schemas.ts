import { adapters } from '../adapters/index.ts';
import { planSchema } from '../runner/model/plan.ts';
import type { Schema } from '../runner/model/schema.ts';
import { settingsSchema } from '../runner/model/settings.ts';
import { specSchema } from '../runner/model/spec.ts';

/** The schemas that the runner checks its own files against. */
export async function ownSchemas(): Promise<Schema[]> {
  return [specSchema, settingsSchema, planSchema, ...Object.values(adapters).map(({ schema }) => schema)];
}
