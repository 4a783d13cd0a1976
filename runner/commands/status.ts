import { EXIT } from '../model/errors.ts';
import type { SpecStanding } from '../model/standing.ts';
import { renderStatus } from '../render/terminal/status.ts';
import { Ledger } from '../stages/audit/ledger.ts';
import { specStanding } from '../stages/audit/standing.ts';
import type { Report, Runtime } from './command.ts';
import { chooseSpecs } from './shared/choose.ts';
import { connected } from './shared/connect.ts';

export function status(runtime: Runtime, names: string[]): Promise<Report<{ specs: SpecStanding[] }>> {
  return connected(runtime, async (run) => {
    const { present, chosen } = await chooseSpecs(run, names);
    const specs: SpecStanding[] = [];
    for (const ledger of await Promise.all(chosen.map((spec) => Ledger.open(run.remote, spec, run.settings.keys))))
      specs.push(await specStanding(run, ledger, !present.includes(ledger.spec)));
    return { exit: EXIT.done, json: { specs }, text: () => renderStatus(specs, run.clock.now(), runtime.colors) };
  });
}
