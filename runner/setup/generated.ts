import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { readSettings, readSpec, specFiles } from '../config/work-tree.ts';
import type { Settings } from '../model/settings.ts';
import type { Spec } from '../model/spec.ts';
import { renderWorkflows } from '../render/workflows/index.ts';
import { RUNNER_ARCHIVE, type RunnerSource } from '../render/workflows/steps.ts';
import { differing, type Files, readIfThere } from './files.ts';
import { filesUnder, packRunner, shipped } from './shipped.ts';

/** A repository's settings and specs, as its work tree has them. */
export interface Project {
  root: string;
  settings: Settings | undefined;
  specs: readonly Spec[];
}

function sourceFor(root: string): RunnerSource {
  return existsSync(join(root, 'runner/render/workflows/index.ts')) ? 'checkout' : 'archive';
}

/** Where a repository keeps the JSON Schemas that editors use. */
export function schemaFolder(root: string): string {
  return sourceFor(root) === 'checkout' ? 'schema' : '.github/writepath/schema';
}

export async function schemaFiles(root: string): Promise<Files> {
  const names = await filesUnder(shipped('schema'));
  const read = async (name: string) =>
    [`${schemaFolder(root)}/${name}`, await readFile(shipped('schema', name))] as const;
  return new Map(await Promise.all(names.map(read)));
}

/** The workflows, and the copy of this very command that they run. */
export async function workflowFiles({ root, settings, specs }: Project): Promise<Files> {
  const source = sourceFor(root);
  const files: Files = renderWorkflows({ specs, settings, source });
  if (source === 'checkout') return files;
  const [archive, present] = await Promise.all([packRunner(), readIfThere(join(root, RUNNER_ARCHIVE))]);
  // Versions of zlib compress differently, and each new copy stays in the history.
  return files.set(RUNNER_ARCHIVE, present && holds(present, archive) ? present : gzipSync(archive, { level: 9 }));
}

function holds(compressed: Buffer, archive: Buffer): boolean {
  try {
    return gunzipSync(compressed).equals(archive);
  } catch {
    return false;
  }
}

/** The generated files that are missing or do not match the specs. A copy of another version is not stale: it is pinned. */
export async function staleWorkflows({ root, settings, specs }: Project): Promise<string[]> {
  const source = sourceFor(root);
  const stale = await differing(root, renderWorkflows({ specs, settings, source }));
  return source === 'archive' && !existsSync(join(root, RUNNER_ARCHIVE)) ? [...stale, RUNNER_ARCHIVE] : stale;
}

/** Throws an `InputError` for the first file that has mistakes. */
export function readProject(root: string): Project {
  return { root, settings: readSettings(root), specs: specFiles(root, []).map((file) => readSpec(root, file)) };
}
