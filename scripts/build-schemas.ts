import { adapters } from '../adapters/index.ts';
import { planSchema } from '../runner/model/plan.ts';
import { plannerEntrySchema } from '../runner/model/planner-entry.ts';
import type { Schema } from '../runner/model/schema.ts';
import { settingsSchema } from '../runner/model/settings.ts';
import { specSchema } from '../runner/model/spec.ts';
import { sources } from '../runner/stages/evidence/sources.ts';

/** The schemas that the runner checks its own files against. */
export function ownSchemas(): Schema[] {
  const parts = [...Object.values(adapters), ...Object.values(sources)];
  return [specSchema, settingsSchema, planSchema, plannerEntrySchema, ...parts.map(({ schema }) => schema)];
}
