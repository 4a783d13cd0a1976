import type { Source } from '../../model/source.ts';
import { csv } from './sources/csv.ts';
import { input } from './sources/input.ts';
import { json } from './sources/json.ts';
import { yaml } from './sources/yaml.ts';

/** Every kind of evidence, by the `type` that a spec gives it. */
export const sources: Readonly<Record<string, Source>> = {
  csv,
  input,
  json,
  yaml,
};
