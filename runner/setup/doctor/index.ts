import { readSettings, readSpec, readText, specFiles } from '../../config/work-tree.ts';
import { openForge } from '../../forge/index.ts';
import type { Repository } from '../../model/repository.ts';
import { SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import type { Spec } from '../../model/spec.ts';
import type { Remote, Surroundings } from '../../stages/run.ts';
import { examine, type Finding, orOk, problem, type Verdict } from './finding.ts';
import { checkForge } from './forge.ts';
import { checkKeys, checkSecrets, checkWorkflows } from './local.ts';
import { checkTarget } from './targets.ts';

/** The other checks look at the work tree, but apply obeys the default branch. */
async function checkPublished({ repository, tips }: Remote, specs: readonly Spec[]): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const file of [SETTINGS_FILE, ...specs.map((spec) => spec.file)]) {
    const published = (await repository.read(`${tips.main}:${file}`))?.toString();
    if (published?.replaceAll('\r\n', '\n') === readText(repository.root, file).replaceAll('\r\n', '\n')) continue;
    verdicts.push(
      problem(`${file} is not the same on ${tips.defaultBranch} at the remote`, 'pull, or commit and push it'),
    );
  }
  return orOk(verdicts, `the files are valid, and the same as on ${tips.defaultBranch}`);
}

async function checkRemote(
  repository: Repository,
  surroundings: Surroundings,
  settings: Settings,
  specs: readonly Spec[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const unreachable = await examine('forge', async () => {
    const remote = { repository, tips: await repository.fetch() };
    findings.push(...(await examine('settings', () => checkPublished(remote, specs))));
    const forge = await openForge(settings, repository, () => remote.tips, surroundings.environment);
    findings.push(
      ...(await checkForge({ ...surroundings, remote, settings, settingsAt: remote.tips.main, forge }, specs)),
    );
    return [];
  });
  return [...findings, ...unreachable];
}

/** Runs every check that the settings and specs allow. One check's trouble stops no other. */
export async function diagnose(repository: Repository, surroundings: Surroundings): Promise<Finding[]> {
  const { root, environment, progress } = surroundings;
  const specs: Spec[] = [];
  const found: { settings?: Settings } = {};
  const findings = await examine('settings', () => {
    found.settings = readSettings(root);
    return found.settings ? [] : problem(`there is no ${SETTINGS_FILE}`, 'run `writepath init`');
  });
  for (const file of specFiles(root, [])) {
    findings.push(
      ...(await examine('settings', () => {
        specs.push(readSpec(root, file));
        return [];
      })),
    );
  }
  const { settings } = found;
  if (!settings) return findings;

  // With a spec missing, the workflows would only seem stale.
  if (findings.length === 0)
    findings.push(...(await examine('workflows', () => checkWorkflows({ root, settings, specs }))));
  findings.push(...(await examine('keys', () => checkKeys(settings, environment))));
  progress('checking the forge');
  findings.push(...(await checkRemote(repository, surroundings, settings, specs)));
  for (const spec of specs) {
    const own = [
      ...(await examine('secrets', () => checkSecrets(spec, settings, environment))),
      ...(await checkTarget(spec, surroundings)),
    ];
    findings.push(...own.map((finding) => ({ ...finding, spec: spec.name })));
  }
  return findings;
}
