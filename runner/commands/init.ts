import { resolve } from 'node:path';
import { Git } from '../forge/repository/git.ts';
import { EXIT } from '../model/errors.ts';
import { inert } from '../render/text.ts';
import { userFolder } from '../setup/init/home.ts';
import { type InitOptions, setUp } from '../setup/init/index.ts';
import type { ManualStep } from '../setup/steps.ts';
import type { Report, Runtime } from './command.ts';
import { withRepository } from './shared/repository.ts';

function describe({ title, commands }: ManualStep, index: number, { colors }: Runtime): string {
  // A command of several lines is not indented further, so that it can be pasted.
  return [`\n${index + 1}. ${title}`, ...commands.map((command) => `   ${colors.cyan(command)}`)].join('\n');
}

/** Takes a repository as far towards its first plan as can be done from here, and says what is left. */
export function init(runtime: Runtime, options: InitOptions): Promise<Report> {
  const { cwd, environment, ask, colors } = runtime;
  return withRepository(runtime, async (repository) => {
    const git = new Git(repository.root, environment);
    const origin = (await git.attempt(['remote', 'get-url', 'origin'])).ok ? await repository.url() : undefined;
    const keyFolder = userFolder('XDG_CONFIG_HOME', repository.root, environment);
    const did: string[] = [];
    const sshKey = options.sshKey && resolve(cwd, options.sshKey);
    const { written, next } = await setUp({ repository, git, origin, keyFolder, ask, did }, { ...options, sshKey });
    const files =
      written.length > 0 ? ['Wrote:', ...written.map((path) => `  ${path}`)] : ['Every file is up to date.'];
    const steps = next.map((step, index) => describe(step, index, runtime));
    return {
      exit: EXIT.done,
      json: { written, did, keyFolder, next },
      text: () => [...[...files, ...did].map(inert), colors.bold('\nWhat is left to do:'), ...steps].join('\n'),
    };
  });
}
