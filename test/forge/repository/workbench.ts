import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openRepository } from '../../../runner/forge/repository/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { Clone } from '../../support/clone.ts';
import { bareRepository, GIT_ENV, gitIn, scratchFolder } from '../../support/git.ts';

export const AT = new Date('2027-01-04T10:00:00Z');

/** A bare remote with one commit, a person's clone of it, and the runner's. It lasts for one test. */
export async function workbench() {
  const folder = scratchFolder();
  const opened = [];
  onTestFinished(async () => {
    await Promise.all(opened.map((repository) => repository.close()));
    rmSync(folder, { recursive: true, force: true });
  });
  const remote = bareRepository(join(folder, 'remote.git'));
  const person = new Clone(join(folder, 'person'), remote);
  person.commit({ 'README.md': 'Sample\n' });
  const first = person.publish();

  async function open(cwd, variables = {}) {
    opened.push(await openRepository(cwd, new Environment({ ...GIT_ENV, ...variables })));
    return opened.at(-1);
  }
  function clone(name, ...flags) {
    gitIn(folder, ['clone', '--template=', ...flags, `file://${remote}`, name]);
    return join(folder, name);
  }
  const repository = await open(clone('runner'));
  const commit = (parent, files = {}, message = 'Sample') => repository.commit({ parent, files, message, at: AT });
  return { folder, remote, person, first, repository, open, clone, commit };
}

export function hook(gitFolder, name, script) {
  mkdirSync(join(gitFolder, 'hooks'), { recursive: true });
  writeFileSync(join(gitFolder, 'hooks', name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(gitFolder, 'hooks', name), 0o755);
}
