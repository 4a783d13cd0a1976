import { OutageError } from '../../model/errors.ts';
import type { Role } from '../../model/settings.ts';
import type { SpecStanding } from '../../model/standing.ts';
import { DASHBOARD_MARKER, renderDashboard } from '../../render/dashboard.ts';
import type { Run } from '../run.ts';
import type { Account } from './attend.ts';
import { specStanding } from './standing.ts';

/** Brings these specs' rows on the dashboard issue up to date. A failure is a warning: the next run tries again. */
export async function updateDashboard(
  run: Run,
  role: Role,
  accounts: readonly Account[],
  present: readonly string[],
): Promise<string[]> {
  if (run.settings.forge.type === 'git' || run.signal.aborted) return [];
  try {
    const standings: SpecStanding[] = [];
    for (const { ledger, spec } of accounts) {
      if (!ledger) continue;
      const standing = await specStanding(run, ledger, !present.includes(spec));
      const lastRan = { ...ledger.summary.lastRan, [role]: run.clock.now().toISOString() };
      standings.push({ ...standing, summary: { ...ledger.summary, lastRan } });
    }
    if (standings.length > 0)
      await run.forge.ensureIssue(renderDashboard(await run.forge.readIssue(DASHBOARD_MARKER), standings));
    return [];
  } catch (error) {
    if (error instanceof OutageError) return [`the dashboard could not be updated: ${error.message}`];
    throw error;
  }
}
