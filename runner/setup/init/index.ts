import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { type Approver, SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import { codeOwnersFile } from '../code-owners.ts';
import { addFiles, writeFiles } from '../files.ts';
import { readProject, schemaFiles, schemaFolder, workflowFiles } from '../generated.ts';
import type { ManualStep } from '../steps.ts';
import { parseApprover } from './approvers.ts';
import { createOrigin, isPublished, protectOrigin, publish } from './origin.ts';
import { remainingSteps } from './remaining.ts';
import { type Choices, likelyLogin, newSettings, settingsText, type Workshop } from './settings.ts';
import { ensureIdentity, ensureSigner } from './signer.ts';
import { firstSpec, withSchemaLine } from './starter.ts';

export interface InitOptions extends Choices {
  example?: string;
  /** Default: true. */
  workflows?: boolean;
  push?: boolean;
}

/** The same flags may be given again. Others would be ignored in silence. */
function refuseOtherChoices(settings: Settings, { forge, apiUrl, approver = [] }: Choices): void {
  const isListed = ({ login, id }: Approver): boolean =>
    settings.approvers.some(
      (listed) => listed.login.toLowerCase() === login.toLowerCase() && (!id || id === listed.id),
    );
  const sameForge = (!forge || forge === settings.forge.type) && (!apiUrl || apiUrl === settings.forge.apiUrl);
  if (sameForge && approver.map(parseApprover).every(isListed)) return;
  throw new InputError({
    file: SETTINGS_FILE,
    message: 'the settings exist already, and init does not change whom they trust',
    fix: 'edit the file, or leave out --forge, --api-url and --approver',
  });
}

/** Adds what the repository lacks and refreshes what is generated. It replaces nothing that a person wrote. */
export async function setUp(
  workshop: Workshop,
  options: InitOptions,
): Promise<{ written: string[]; next: ManualStep[] }> {
  const { repository, git, did } = workshop;
  const { root } = repository;
  const before = readProject(root);
  if (before.settings) refuseOtherChoices(before.settings, options);
  const sample = await firstSpec(root, options.example);
  const settings = before.settings ?? (await newSettings(workshop, options));
  const { type } = settings.forge;
  if (type !== 'git') await repository.url();
  else if (before.settings && options.sshKey) await ensureSigner(git, options.sshKey, workshop.keyFolder, did);

  const own = codeOwnersFile(root, settings).set(
    SETTINGS_FILE,
    withSchemaLine(`${schemaFolder(root)}/settings.json`, settingsText(settings)),
  );
  const wantsSample = options.example !== undefined || before.specs.length === 0;
  const written = await addFiles(root, wantsSample ? new Map([...own, ...sample]) : own);
  const project = readProject(root);
  const generated = new Map([
    ...(await schemaFiles(root)),
    ...(options.workflows === false ? [] : await workflowFiles(project)),
  ]);
  written.push(...(await writeFiles(root, generated)));

  // Apply reads the specs from the default branch, so they go there with the rest.
  const named = [...own.keys(), ...sample.keys(), ...generated.keys(), ...project.specs.map(({ file }) => file)];
  const paths = [...new Set(named)].filter((path) => existsSync(join(root, path))).sort();
  if (options.push) {
    if (!workshop.origin) await createOrigin(git, did);
    workshop.origin = await repository.url();
    await ensureIdentity(git, await likelyLogin(git), did);
    if (type === 'git') await protectOrigin(git, workshop.origin, did);
    await publish(git, workshop.origin, paths, did);
  }
  const unpublished = (await isPublished(git, paths)) ? [] : paths;
  return { written, next: await remainingSteps(workshop, { settings, specs: project.specs, unpublished }) };
}
