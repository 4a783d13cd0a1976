import { openRepository } from '../../forge/repository/index.ts';
import type { Memory } from '../../model/memory.ts';
import type { Settings } from '../../model/settings.ts';
import { committed } from '../../model/summary.ts';
import { Ledger } from '../../stages/audit/ledger.ts';
import type { Runtime } from '../command.ts';

export async function knownPast(
  { cwd, environment, clock }: Runtime,
  spec: string,
  { keys }: Settings,
): Promise<{ memory: Memory; spent: number } | undefined> {
  const repository = await openRepository(cwd, environment);
  try {
    const tips = await repository.knownTips();
    const ledger = tips && (await Ledger.open({ repository, tips }, spec, keys));
    return ledger && { memory: await ledger.memory(), spent: committed(ledger.summary, clock.now()) };
  } finally {
    await repository.close();
  }
}
