import { EXIT, InputError } from '../model/errors.ts';
import { openDataKey } from '../model/seal.ts';
import { hasSensitive, openOperations } from '../model/sensitive.ts';
import { APPLY_KEY, READER_KEY } from '../model/settings.ts';
import type { PlanStanding } from '../model/standing.ts';
import { renderStanding } from '../render/terminal/show.ts';
import { planStanding } from '../stages/audit/standing.ts';
import type { Report, Runtime } from './command.ts';
import { choosePlan } from './shared/choose.ts';
import { connected } from './shared/connect.ts';
import { keyPairIn } from './shared/keys.ts';

export function show(
  runtime: Runtime,
  prefix: string,
  { reveal }: { reveal?: boolean },
): Promise<Report<PlanStanding>> {
  return connected(runtime, async (run) => {
    const { ref, ledger } = await choosePlan(run, prefix);
    const stored = await planStanding(run, ledger, ref);
    const standing = reveal && hasSensitive(stored.plan.fields) ? revealed(runtime, stored) : stored;
    return { exit: EXIT.done, json: standing, text: () => renderStanding(standing, runtime.colors) };
  });
}

function revealed({ environment }: Runtime, standing: PlanStanding): PlanStanding {
  const { plan, outcomes } = standing;
  const variable = !environment.has(READER_KEY) && environment.has(APPLY_KEY) ? APPLY_KEY : READER_KEY;
  const dataKey = openDataKey(plan.seal ?? {}, keyPairIn(environment, variable));
  if (!dataKey) {
    throw new InputError({
      message: `the plan is not sealed to the key in ${variable}`,
      fix: 'use a key that `keys.readers` listed when the plan was made',
    });
  }
  const operations = openOperations(plan.fields, plan.operations, dataKey);
  const byKey = new Map(operations.map(({ key, before, after }) => [key, { before, after }]));
  return {
    ...standing,
    plan: { ...plan, operations, fields: plan.fields.map(({ sensitive, ...field }) => field) },
    outcomes: outcomes?.map((outcome) => ({ ...outcome, ...byKey.get(outcome.key) })),
  };
}
