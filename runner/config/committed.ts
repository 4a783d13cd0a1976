import { InputError } from '../model/errors.ts';
import type { Repository } from '../model/repository.ts';
import { SETTINGS_FILE, type Settings } from '../model/settings.ts';
import type { Spec } from '../model/spec.ts';
import { parseSettings } from './settings.ts';
import { parseSpec, specName } from './spec.ts';

/** Policy as the default branch has it, read from git objects. The work tree has no say in what may be written. */

export async function settingsAt(repository: Repository, commit: string): Promise<Settings> {
  const bytes = await repository.read(`${commit}:${SETTINGS_FILE}`);
  if (bytes) return parseSettings(bytes.toString());
  throw new InputError({
    message: `the default branch of origin has no ${SETTINGS_FILE}`,
    fix: 'run `writepath init`, then commit and push what it writes',
  });
}

export async function specNamesAt(repository: Repository, commit: string): Promise<string[]> {
  const paths = (await repository.list(commit, 'specs')).map(({ path }) => path);
  return [...new Set(paths.filter((path) => /^specs\/[^./][^/]*\.ya?ml$/.test(path)).map(specName))];
}

export async function specTextAt(
  repository: Repository,
  commit: string,
  name: string,
): Promise<{ file: string; text: string } | undefined> {
  const files = [`specs/${name}.yaml`, `specs/${name}.yml`];
  const blobs = await Promise.all(files.map((file) => repository.read(`${commit}:${file}`)));
  const [found, rival] = files.flatMap((file, index) =>
    blobs[index] ? [{ file, text: blobs[index].toString() }] : [],
  );
  if (rival) throw new InputError({ file: rival.file, message: `${found?.file} has the same name`, fix: 'remove one' });
  return found;
}

export async function specAt(repository: Repository, commit: string, name: string): Promise<Spec | undefined> {
  const found = await specTextAt(repository, commit, name);
  return found && parseSpec(found.file, found.text);
}
