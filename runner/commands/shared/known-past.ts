import type { Memory } from '../../model/memory.ts';
import type { Settings } from '../../model/settings.ts';
import { committed } from '../../model/summary.ts';
import { Ledger } from '../../stages/audit/ledger.ts';
import type { Runtime } from '../command.ts';
import { withRepository } from './repository.ts';

export interface Past {
  memory: Memory;
  /** Unattended operations that count against the budget already. */
  spent: number;
}

/** The ledger as this clone last fetched it. Undefined when it has no remote. */
export function knownPast(runtime: Runtime, spec: string, { keys }: Settings): Promise<Past | undefined> {
  return withRepository(runtime, async (repository) => {
    const tips = await repository.knownTips();
    const ledger = tips && (await Ledger.open({ repository, tips }, spec, keys));
    return ledger && { memory: await ledger.memory(), spent: committed(ledger.summary, runtime.clock.now()) };
  });
}
