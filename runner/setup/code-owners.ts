import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../model/settings.ts';
import type { Files } from './files.ts';

/** Where each forge looks, with the place that `init` uses first. */
const PLACES = {
  github: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
  gitea: ['.gitea/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
  git: [],
} satisfies Record<Settings['forge']['type'], string[]>;

export function codeOwnersPlaces({ forge }: Settings): string[] {
  return PLACES[forge.type];
}

/** Approvers own everything but plans, which their merge approves. Gitea's patterns are regular expressions. */
export function codeOwnerRules({ forge, approvers }: Settings): string[] {
  const owners = approvers.map(({ login }) => `@${login}`).join(' ');
  return forge.type === 'gitea' ? [`!plans/.* ${owners}`] : [`* ${owners}`, '/plans/'];
}

/** The file to write, unless the repository keeps its own somewhere else. */
export function codeOwnersFile(root: string, settings: Settings): Files {
  const [path, ...others] = codeOwnersPlaces(settings);
  if (!path || others.some((other) => existsSync(join(root, other)))) return new Map();
  const lines = ['# writepath trusts the default branch outside plans/.', ...codeOwnerRules(settings)];
  return new Map([[path, `${lines.join('\n')}\n`]]);
}
