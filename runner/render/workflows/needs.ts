import { isMap } from '../../model/data.ts';
import { KEY_OF, type Role, type Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';

/** The names of environment variables, sorted: credentials, and public values. */
export interface Needs {
  secrets: string[];
  variables: string[];
}

/** The GitHub environment that holds a job's secrets. */
export function environmentOf(role: Role): string {
  return `writepath-${role}`;
}

/** Actions sets these itself, and accepts no secret or variable of such a name. */
export function isProvidedByActions(name: string): boolean {
  return /^GITHUB_/i.test(name);
}

function references(node: unknown, kind: 'secret' | 'env'): string[] {
  if (Array.isArray(node)) return node.flatMap((child) => references(child, kind));
  if (!isMap(node)) return [];
  const name = node[kind];
  if (Object.keys(node).length === 1 && typeof name === 'string' && /^[A-Za-z_]\w*$/.test(name)) return [name];
  return references(Object.values(node), kind);
}

export function needsIn(parts: readonly unknown[]): Needs {
  const names = (kind: 'secret' | 'env'): string[] => [...new Set(references(parts, kind))].sort();
  return { secrets: names('secret'), variables: names('env') };
}

/** Apply reads the target too, so it needs both identities. It never reads the evidence. */
export function partsFor(role: Role, { document }: Spec): unknown[] {
  if (role === 'apply') return [document.target];
  const { auth, ...target }: Record<string, unknown> = document.target;
  const sources = Object.values(document.evidence).filter(({ type }) => type !== 'input');
  return [sources, target, isMap(auth) ? { ...auth, write: null } : auth];
}

/** What a job that handles these specs must be given. */
export function needsOf(role: Role, specs: readonly Spec[], settings: Settings | undefined): Needs {
  return needsIn([{ secret: KEY_OF[role] }, settings?.notify, specs.map((spec) => partsFor(role, spec))]);
}
