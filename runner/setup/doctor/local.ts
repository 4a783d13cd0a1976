import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../model/environment.ts';
import { KEY_OF, type Role, SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import { publicKeyOf } from '../../model/signature.ts';
import type { Spec } from '../../model/spec.ts';
import { needsIn, partsFor } from '../../render/workflows/needs.ts';
import { PLAN_WORKFLOW } from '../../render/workflows/steps.ts';
import { type Project, staleWorkflows } from '../generated.ts';
import { ok, orOk, problem, unchecked, type Verdict } from './finding.ts';

function checkKey(role: Role, { keys }: Settings, environment: Environment): Verdict {
  const secret = KEY_OF[role];
  if (!environment.has(secret)) return unchecked(`${secret} is not set here`, `run doctor where the ${role} job runs`);
  const publicKey = publicKeyOf(environment.secret({ secret }));
  if (!publicKey)
    return problem(`${secret} is not a secret key`, 'set it to the `secretKey` that `writepath keygen` printed');
  if (keys[role].includes(publicKey)) return ok(`${secret} is a listed ${role} key`);
  return problem(
    `${secret} is not a listed ${role} key`,
    `load the right key, or add ${publicKey} to keys.${role} in ${SETTINGS_FILE}`,
  );
}

export function checkKeys(settings: Settings, environment: Environment): Verdict[] {
  return [checkKey('plan', settings, environment), checkKey('apply', settings, environment)];
}

/** The variables that these parts of a spec or the settings name and that are not set. */
export function missingFor(parts: readonly unknown[], environment: Environment): string[] {
  const { secrets, variables } = needsIn(parts);
  return [...secrets, ...variables].filter((name) => !environment.has(name));
}

export function checkSecrets(spec: Spec, settings: Settings, environment: Environment): Verdict[] {
  // Whoever holds a job's key is that job, and must hold the rest too.
  const lacking = (['plan', 'apply'] as const).flatMap((role) => {
    const names = missingFor([settings.notify, partsFor(role, spec)], environment).join(', ');
    const verdict = environment.has(KEY_OF[role]) ? problem : unchecked;
    return names ? [verdict(`the ${role} job needs ${names}, not set here`, `set ${names} for the ${role} job`)] : [];
  });
  return orOk(lacking, 'every secret and variable that it names is set');
}

export async function checkWorkflows(project: Project & { settings: Settings }): Promise<Verdict[]> {
  const used =
    project.settings.forge.type === 'github' || existsSync(join(project.root, '.github/workflows', PLAN_WORKFLOW));
  if (!used) return [];
  const otherwise = project.settings.forge.type === 'github' ? '' : '; or delete the workflows, if nothing runs them';
  const stale = (await staleWorkflows(project)).map((path) =>
    problem(`${path} is missing or stale`, `run \`writepath workflows\`, and commit${otherwise}`),
  );
  return orOk(stale, 'the workflows match the specs');
}
