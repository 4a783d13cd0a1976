import { isAbsolute, posix } from 'node:path';
import type { Adapter } from '../../runner/model/adapter.ts';
import type { SpecMistake } from '../../runner/model/errors.ts';
import { type Infer, object, settingSchema } from '../../runner/model/schema.ts';
import { checkFields } from '../files/fields.ts';
import { gitFolderProblem, runnerFileProblem } from '../files/paths.ts';

const schema = object(
  'Text files under a folder. A record has the key `path` and the field `content`.',
  {
    type: { const: 'folder', description: 'The kind of target.' },
    path: { ...settingSchema, description: "The folder, absolute or from the repository's root." },
  },
  ['type', 'path'],
);

export type FolderConfig = Infer<typeof schema>;

export const folder: Adapter<FolderConfig> = {
  schema,
  check: (config, spec) => [...checkFolder(config), ...checkFields(spec)],
  capabilities: () => ({ operations: ['create', 'update', 'delete'] }),
  resolve: (config, environment) => ({
    type: 'folder',
    // A relative folder stays relative, so that a plan made in one clone holds in another.
    address: posix.join(environment.setting(config.path), '/'),
    actsAs: 'the user that runs the apply job',
    checksPermission: true,
  }),
  vetter: async () => (await import('../files/records.ts')).vetContent,
  reader: async (connection) => (await import('./disk.ts')).folderReader(connection),
  writer: async (connection) => (await import('./writer.ts')).folderWriter(connection),
};

function checkFolder({ path }: FolderConfig): SpecMistake[] {
  const problem = typeof path === 'string' && folderProblem(path);
  if (!problem) return [];
  return [{ path: ['target', 'path'], message: `the folder ${problem}`, fix: 'name a folder such as `site`' }];
}

function folderProblem(path: string): string | undefined {
  if (path === '') return 'has no name';
  if (path.startsWith('~')) return 'starts with ~, which only a shell expands';
  const normal = posix.normalize(path);
  const below = !isAbsolute(normal) && !/^\.\.?(\/|$)/.test(normal);
  return gitFolderProblem(normal) ?? (below ? runnerFileProblem(normal) : undefined);
}
