import { specName } from '../config/spec.ts';
import type { PlanRequest } from '../model/plan.ts';
import type { Input } from '../model/source.ts';
import { takesInput } from '../stages/evidence/read-sources.ts';
import { survey } from '../stages/proposal/survey.ts';
import type { Report, Runtime } from './command.ts';
import { connected } from './shared/connect.ts';
import { filesToPlan, inputFrom } from './shared/input.ts';
import { type Asked, askedBy, type ProposalJson, type Turn, takeTurns } from './shared/proposing.ts';

export interface ProposeOptions extends Asked {
  input?: string | Input;
  requestKey?: string;
  onlyNew?: boolean;
}

export function propose(runtime: Runtime, names: string[], options: ProposeOptions): Promise<Report<ProposalJson>> {
  const input = inputFrom(runtime.cwd, options.input);
  const request: PlanRequest = {
    origin: input ? 'input' : 'evidence',
    ...askedBy(options),
    key: options.requestKey || undefined,
  };
  return connected(
    runtime,
    (run) => {
      const files = filesToPlan(run.root, names, input);
      const wish: Turn['wish'] = (spec, planKey) =>
        takesInput(spec) && !input
          ? undefined
          : { request, survey: (memory) => survey(spec, run, memory, input, planKey) };
      const turns = files.map((file) => ({ spec: specName(file), isRequest: input !== undefined, wish }));
      return takeTurns(run, turns, runtime.colors, options.onlyNew);
    },
    { role: 'plan', specs: names, onlyNew: options.onlyNew },
  );
}
