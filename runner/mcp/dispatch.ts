import { openClient } from '../forge/client.ts';
import type { Data } from '../model/data.ts';
import { InputError, messageOf, OutageError } from '../model/errors.ts';
import { stringifyJson } from '../model/exact-json.ts';
import { PLAN_KEY } from '../model/settings.ts';
import { PLAN_WORKFLOW } from '../render/workflows/steps.ts';
import type { Run } from '../stages/run.ts';

export interface Request {
  spec: string;
  input: Data;
  requestKey: string;
  reason: string;
}

/** GitHub's limit for a dispatch's inputs. */
const LARGEST_PAYLOAD = 65_535;

/** Has the plan workflow propose, for an agent that holds no key. */
export async function dispatchPlan(
  { settings, remote, environment }: Run,
  { spec, input, requestKey, reason }: Request,
): Promise<void> {
  if (settings.forge.type === 'git') {
    throw new InputError({
      message: `${PLAN_KEY} is not set, and plain git has no workflow that could propose in its place`,
      fix: `set ${PLAN_KEY} for the server`,
    });
  }
  const inputs = { spec, input: stringifyJson(input), 'request-key': requestKey, reason };
  if (Buffer.byteLength(JSON.stringify(inputs)) > LARGEST_PAYLOAD) {
    throw new InputError({
      message: `the request is larger than the ${LARGEST_PAYLOAD} bytes that a workflow takes`,
      fix: 'split it into several, each with its own request key',
    });
  }
  const { octokit, owner, repo } = await openClient(settings.forge, remote.repository, environment);
  try {
    const ref = remote.tips.defaultBranch;
    await octokit.actions.createWorkflowDispatch({
      owner,
      repo,
      workflow_id: PLAN_WORKFLOW,
      ref,
      inputs,
    });
  } catch (error) {
    throw new OutageError(
      'forge',
      `the workflow ${PLAN_WORKFLOW} did not start: ${messageOf(error)}`,
      'check that `writepath init` put it on the default branch, and that the forge token has `actions: write`',
    );
  }
}
