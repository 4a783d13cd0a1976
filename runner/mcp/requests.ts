import type { Tool as Definition } from '@modelcontextprotocol/sdk/types.js';
import type { Report } from '../commands/command.ts';
import { plan } from '../commands/plan.ts';
import { propose } from '../commands/propose.ts';
import { connected } from '../commands/shared/connect.ts';
import { hasKey } from '../commands/shared/keys.ts';
import type { Data } from '../model/data.ts';
import { EXIT, InputError, OutageError } from '../model/errors.ts';
import { countOperations, type LeftOut } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import type { Answer } from './answer.ts';
import { dispatchPlan, type Request } from './dispatch.ts';
import { plansFor, REQUEST_KEY } from './get-plan.ts';
import type { Offer } from './offer.ts';
import type { Call, Tool } from './tool.ts';

/** The spec's schema as the argument `input`. Its references start from the root, which has moved. */
function argumentsOf({ schema }: Offer, others: Record<string, object> = {}): Definition['inputSchema'] {
  const moved = JSON.stringify({ ...schema, $schema: undefined, $id: undefined }, (name, value: unknown) =>
    name === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, '#/properties/input') : value,
  );
  const properties = { input: JSON.parse(moved) as object, ...others };
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

function about({ spec, operations }: Offer): string {
  return `${spec.document.description ?? ''} It can ${operations.join(', ')}.`.trim();
}

/** A command reports one spec's trouble and goes on. Here there is only one spec. */
function onlySpec<T>({ exit, json, problems = [] }: Report<{ specs: T[] }>): T {
  const [only] = json.specs;
  if (exit === EXIT.input) throw new InputError(problems);
  if (only && exit !== EXIT.outage && problems.length === 0) return only;
  throw new OutageError('target', problems[0]?.message ?? 'the run was stopped', problems[0]?.fix);
}

function refused({ code, reason, next }: Refusal, leftOut: readonly LeftOut[]): Answer {
  const facts = {
    error: 'refused',
    code,
    next: 'Nothing was proposed. Do not look for another way to make this change.',
  };
  return { facts, untrusted: { reason, remedy: next, leftOut }, isError: true };
}

export function previewTool(offer: Offer): Tool<{ input: Data }> {
  const { name } = offer.spec;
  return {
    definition: {
      name: `preview_${name}`,
      description: `Shows what proposing this input to the spec "${name}" would change. It changes nothing. ${about(offer)}`,
      inputSchema: argumentsOf(offer),
      annotations: { readOnlyHint: true },
    },
    async run({ input }, { runtime, inTurn }) {
      const { plans, leftOut, refusal } = onlySpec(
        await inTurn(() => plan(runtime, [name], { input: { value: input } })),
      );
      if (refusal) return refused(refusal, leftOut);
      return {
        facts: { plans: plans.map(({ tier, operations }) => ({ tier, counts: countOperations(operations) })) },
        untrusted: {
          operations: plans.flatMap(({ tier, operations }) => operations.map((each) => ({ tier, ...each }))),
          leftOut,
        },
      };
    },
  };
}

export function proposeTool(offer: Offer): Tool<Omit<Request, 'spec'>> {
  const { name } = offer.spec;
  const reason = { type: 'string', minLength: 1, maxLength: 2000, description: 'Why, for the person who reviews it.' };
  return {
    definition: {
      name: `propose_${name}`,
      description: `Proposes this input to the spec "${name}". It is written later: once a person approves, or unattended where the spec allows that. ${about(offer)}`,
      inputSchema: argumentsOf(offer, { requestKey: REQUEST_KEY, reason }),
      annotations: {
        readOnlyHint: false,
        idempotentHint: true,
        destructiveHint: offer.operations.some((op) => op !== 'create'),
      },
    },
    run(given, call) {
      const send = hasKey(call.runtime.environment, 'plan') ? proposeHere : proposeByWorkflow;
      return call.inTurn(() => send({ ...given, spec: name }, call));
    },
  };
}

async function proposeHere({ spec, input, requestKey, reason }: Request, { runtime, client }: Call): Promise<Answer> {
  const options = { input: { value: input }, requestKey, reason, by: client && `${client} (MCP)` };
  const { plans, refusals, leftOut } = onlySpec(await propose(runtime, [spec], options));
  const refusal = refusals.find((found) => found.plan === undefined);
  if (plans.length === 0 && refusal) return refused(refusal, leftOut);
  const nothing =
    leftOut.length > 0 ? 'No plan was made: see leftOut.' : 'No plan was made: the target already matches.';
  return {
    facts: {
      plans: plans.map(({ id, tier, isNew, counts, pull }) => ({ id, tier, isNew, counts, url: pull?.url })),
      next: plans.length > 0 ? 'This call wrote nothing. Follow the request with get_plan.' : nothing,
    },
    ...(leftOut.length > 0 && { untrusted: { leftOut } }),
  };
}

function proposeByWorkflow(request: Request, { runtime }: Call): Promise<Answer> {
  return connected(runtime, async (run) => {
    const earlier = await plansFor(run, request.spec, request.requestKey);
    if (earlier.length > 0) {
      const next = 'This request key has its plan already, so this input was not sent. Follow it with get_plan.';
      return { facts: { plans: earlier.map(({ ref }) => ({ id: ref.id, isNew: false })), next } };
    }
    await dispatchPlan(run, request);
    const next = 'The plan workflow was started. Follow it with get_plan, by spec and request key.';
    return { facts: { dispatched: true, next } };
  });
}
