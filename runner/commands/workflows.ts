import { findRoot } from '../config/work-tree.ts';
import { EXIT } from '../model/errors.ts';
import { writeFiles } from '../setup/files.ts';
import { readProject, schemaFiles, staleWorkflows, workflowFiles } from '../setup/generated.ts';
import type { Report, Runtime } from './command.ts';

const CURRENT = 'The workflows match the specs.';

/** Generates the workflows from the specs, or only checks that they are current. */
export async function workflows({ cwd }: Runtime, { check }: { check?: boolean }): Promise<Report> {
  const project = readProject(findRoot(cwd));
  if (check) {
    const stale = await staleWorkflows(project);
    return {
      exit: stale.length > 0 ? EXIT.input : EXIT.done,
      json: { stale },
      text: () => (stale.length > 0 ? 'The workflows do not match the specs.' : CURRENT),
      problems: stale.map((file) => ({
        file,
        message: 'missing or stale',
        fix: 'run `writepath workflows`, and commit',
      })),
    };
  }
  const files = new Map([...(await workflowFiles(project)), ...(await schemaFiles(project.root))]);
  const written = await writeFiles(project.root, files);
  return {
    exit: EXIT.done,
    json: { written },
    text: () => written.map((path) => `Wrote ${path}`).join('\n') || CURRENT,
  };
}
