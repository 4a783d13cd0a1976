import { Document, visit } from 'yaml';
import { InputError } from '../../model/errors.ts';
import { applyWorkflow } from './apply.ts';
import { testWorkflow, validateWorkflow } from './checks.ts';
import type { WorkflowInput } from './matrix.ts';
import { planWorkflow } from './plan.ts';
import { ACTIONS, APPLY_WORKFLOW, PLAN_WORKFLOW } from './steps.ts';

/** GitHub does not run a larger workflow file. */
const MOST_BYTES = 500_000;

function render(file: string, workflow: object): [path: string, text: string] {
  const document = new Document(workflow, { aliasDuplicateObjects: false });
  document.commentBefore = ' Generated from the specs by `writepath workflows`. Edits here are overwritten.';
  visit(document, {
    Scalar(_, node) {
      const action = Object.values(ACTIONS).find(({ uses }) => uses === node.value);
      if (action) node.comment = ` ${action.version}`;
    },
  });
  const path = `.github/workflows/${file}`;
  const text = document.toString({ lineWidth: 0 });
  if (Buffer.byteLength(text) <= MOST_BYTES) return [path, text];
  throw new InputError({
    file: path,
    message: 'the specs use so many different sets of secrets that the workflow would pass the 500 KB that GitHub runs',
    fix: 'let specs for one system share their secrets, or split the specs between two repositories',
  });
}

/** The workflow files, by path. */
export function renderWorkflows(input: WorkflowInput): Map<string, string> {
  const files = [render('writepath-validate.yml', validateWorkflow(input))];
  // Gitea's Actions ignore `environment`, so any branch could read the write secrets.
  if (input.settings?.forge.type !== 'gitea') {
    files.push(render(PLAN_WORKFLOW, planWorkflow(input)), render(APPLY_WORKFLOW, applyWorkflow(input)));
  }
  if (input.source === 'checkout') files.push(render('test.yml', testWorkflow()));
  return new Map(files);
}
