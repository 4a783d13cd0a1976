import { openClient } from '../forge/client.ts';
import { type Data, stringifyJson } from '../model/data.ts';
import { InputError, messageOf, OutageError } from '../model/errors.ts';
import { PLAN_KEY } from '../model/settings.ts';
import type { Run } from '../stages/run.ts';

export interface Request {
  spec: string;
  input: Data;
  requestKey: string;
  reason: string;
}

const WORKFLOW = 'writepath-plan.yml';
/** GitHub's limit for a dispatch's inputs. */
const LARGEST_PAYLOAD = 65_535;

/** Has the plan workflow propose, for an agent that holds no key. Gives the run's page, where the forge names it. */
export async function dispatchPlan(
  { settings, remote, environment }: Run,
  { spec, input, requestKey, reason }: Request,
): Promise<string | undefined> {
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
    const { data } = await octokit.actions.createWorkflowDispatch({ owner, repo, workflow_id: WORKFLOW, ref, inputs });
    return (data as { html_url?: string } | undefined)?.html_url;
  } catch (error) {
    throw new OutageError(
      'forge',
      `the workflow ${WORKFLOW} did not start: ${messageOf(error)}`,
      'check that `writepath init` put it on the default branch, and that the forge token has `actions: write`',
    );
  }
}
