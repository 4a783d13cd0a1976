import { httpSource } from '../../../adapters/http/source.ts';
import { postgresSource } from '../../../adapters/postgres/source.ts';
import type { Source } from '../../model/source.ts';
import { csv } from './sources/csv.ts';
import { folder } from './sources/folder.ts';
import { git } from './sources/git.ts';
import { ics } from './sources/ics.ts';
import { input } from './sources/input.ts';
import { treeSource } from './sources/trees.ts';
import { xlsx } from './sources/xlsx.ts';

/** Every kind of evidence, by the `type` that a spec gives it. */
export const sources: Readonly<Record<string, Source>> = {
  csv,
  folder,
  git,
  ics,
  input,
  json: treeSource('json'),
  xlsx,
  yaml: treeSource('yaml'),
  http: httpSource,
  postgres: postgresSource,
};
