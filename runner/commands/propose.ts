import { specName } from '../config/spec.ts';
import type { Input } from '../model/source.ts';
import { takesInput } from '../stages/evidence/read-sources.ts';
import { evidenceWish } from '../stages/proposal/wish.ts';
import type { Run } from '../stages/run.ts';
import type { Report, Runtime } from './command.ts';
import { type Asked, askedBy } from './shared/asked.ts';
import { connected } from './shared/connect.ts';
import { filesToPlan, inputFrom } from './shared/input.ts';
import type { ProposalJson } from './shared/proposal-report.ts';
import { type Turn, takeTurns } from './shared/turns.ts';

interface ProposeOptions extends Asked {
  input?: string | Input;
  requestKey?: string;
  onlyNew?: boolean;
}

export function propose(runtime: Runtime, names: string[], options: ProposeOptions): Promise<Report<ProposalJson>> {
  const input = inputFrom(runtime.cwd, options.input);
  const asked = { ...askedBy(options), key: options.requestKey || undefined };
  const { onlyNew } = options;
  const proposeAll = (run: Run): Promise<Report<ProposalJson>> => {
    const turns = filesToPlan(run.root, names, input).map(
      (file): Turn => ({
        spec: specName(file),
        isRequest: input !== undefined,
        wish: (spec) => (takesInput(spec) && !input ? undefined : evidenceWish(run, spec, input, asked)),
      }),
    );
    return takeTurns(run, turns, runtime.colors, onlyNew);
  };
  return connected(runtime, proposeAll, { role: 'plan', specs: names, onlyNew });
}
