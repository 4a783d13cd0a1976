import { chooseSpecs } from '../commands/shared/choose.ts';
import { connected } from '../commands/shared/connect.ts';
import { show } from '../commands/show.ts';
import { InputError } from '../model/errors.ts';
import { countOperations } from '../model/plan.ts';
import type { PlanStanding, PlanState } from '../model/standing.ts';
import { tallyOf } from '../model/summary.ts';
import { SECOND } from '../model/time.ts';
import { worstFirst } from '../render/outcomes.ts';
import { Ledger } from '../stages/audit/ledger.ts';
import { planStanding } from '../stages/audit/standing.ts';
import type { Run } from '../stages/run.ts';
import type { Answer } from './answer.ts';
import type { Call, Tool } from './tool.ts';

interface Question {
  plan?: string;
  spec?: string;
  requestKey?: string;
  waitSeconds?: bigint;
}

export const REQUEST_KEY = {
  type: 'string',
  pattern: '^[A-Za-z0-9][A-Za-z0-9_.:@/-]{0,199}$',
  description: 'A name for this request that you choose, such as ticket-4711. Proposing it again gives the same plan.',
};

/** Clients commonly give up on a call after a minute. */
const LONGEST_WAIT = 45;
const LONGEST_PAUSE = 10 * SECOND;

const NEXT: Record<PlanState, string> = {
  pending: 'Nothing is written yet. It waits for a person.',
  approved: 'Nothing is written yet. It waits for the apply job.',
  applying: 'The apply job is writing.',
  verified: 'Every operation was written and read back.',
  partial: 'Only the operations counted as verified were written and read back. The others were skipped or given up.',
  open: 'Some writes failed or could not be confirmed. Tell a person, and do not propose them again.',
  rejected: 'A person said no, and nothing was written. Do not propose the same change again.',
  superseded: 'Another plan took its place, and this one wrote nothing.',
  expired: 'Time ran out, and nothing was written. To ask again, use a new request key.',
  cancelled: 'A person took the approval back, and nothing was written.',
  refused: 'The gate refused it, and nothing was written. Read the reason before you ask again with a new request key.',
};
const NO_PLAN =
  'No plan has this request key. A plan workflow may still be running; one that refused the request or found nothing to change leaves no plan, and its log says why.';
const MOVING: readonly PlanState[] = ['pending', 'approved', 'applying'];

export async function plansFor(run: Run, spec: string, requestKey: string): Promise<PlanStanding[]> {
  await chooseSpecs(run, [spec]);
  const ledger = await Ledger.open(run.remote, spec, run.settings.keys);
  const refs = (await ledger.memory()).requests.get(requestKey) ?? [];
  return Promise.all(refs.map((ref) => planStanding(run, ledger, ref)));
}

async function look({ plan, spec, requestKey }: Question, { runtime }: Call): Promise<PlanStanding[]> {
  if (plan) return [(await show(runtime, plan, {})).json];
  if (!spec || !requestKey)
    throw new InputError({ message: 'no plan is named', fix: 'give `plan`, or `spec` and `requestKey`' });
  return connected(runtime, (run) => plansFor(run, spec, requestKey));
}

function isSettled(standings: readonly PlanStanding[]): boolean {
  return standings.length > 0 && !standings.some(({ state }) => MOVING.includes(state));
}

function answerFor(standings: readonly PlanStanding[]): Answer {
  if (standings.length === 0) return { facts: { settled: false, plans: [], next: NO_PLAN } };
  const plans = standings.map(({ ref, plan, state, pull, outcomes }) => ({
    id: ref.id,
    spec: ref.spec,
    tier: plan.tier,
    state,
    counts: countOperations(plan.operations),
    tally: outcomes && tallyOf(outcomes),
    url: pull?.url,
    expiresAt: state === 'pending' ? plan.expiresAt : undefined,
    next: NEXT[state],
  }));
  const details = standings.map(({ ref, plan, reason, outcomes }) => ({
    id: ref.id,
    reason,
    ...(outcomes ? { outcomes: worstFirst(outcomes) } : { operations: plan.operations }),
  }));
  return { facts: { settled: isSettled(standings), plans }, untrusted: { plans: details } };
}

export const getPlan: Tool<Question> = {
  definition: {
    name: 'get_plan',
    description:
      "Gives a plan's state, the reviewer's reason for a no, and what was written and read back. Name the plan by its id, or by spec and request key. It can wait for the plan to settle.",
    inputSchema: {
      type: 'object',
      properties: {
        plan: { type: 'string', pattern: '^[0-9a-f]{1,32}$', description: "A plan's id, or any unique start of it." },
        spec: { type: 'string', description: "The spec's name, with `requestKey`." },
        requestKey: { ...REQUEST_KEY, description: 'The key that the request was proposed with.' },
        waitSeconds: {
          type: 'integer',
          minimum: 0,
          maximum: LONGEST_WAIT,
          description: 'How long to wait. Default: 0.',
        },
      },
      additionalProperties: false,
    },
    annotations: { readOnlyHint: true },
  },
  async run(question, call) {
    const { clock } = call.runtime;
    const deadline = clock.monotonic() + Number(question.waitSeconds ?? 0) * SECOND;
    for (let pause = SECOND; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      const standings = await call.inTurn(() => look(question, call));
      const left = deadline - clock.monotonic();
      if (isSettled(standings) || left <= 0) return answerFor(standings);
      await clock.sleep(Math.min(pause, left), call.signal);
      if (call.signal.aborted) return answerFor(standings);
    }
  },
};
