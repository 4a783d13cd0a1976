import { specAt } from '../config/committed.ts';
import { renderResultPage } from '../render/result.ts';
import { inert } from '../render/text.ts';
import { plural } from '../render/words.ts';
import { sweep } from '../stages/apply/index.ts';
import { type Account, attend, openAccounts } from '../stages/audit/attend.ts';
import { updateDashboard } from '../stages/audit/dashboard.ts';
import type { Run } from '../stages/run.ts';
import type { Report, Runtime } from './command.ts';
import { chooseSpecs, specNamed } from './shared/choose.ts';
import { connected } from './shared/connect.ts';
import { signerFor } from './shared/keys.ts';
import { highest, problemsIn } from './shared/problems.ts';
import { accountJson, accountLines, exitOf } from './shared/report.ts';

export function apply(runtime: Runtime, names: string[], { onlyNew }: { onlyNew?: boolean }): Promise<Report> {
  const sweepAll = async (run: Run): Promise<Report> => {
    const signer = signerFor(run, 'apply');
    const { present, chosen } = await chooseSpecs(run, names.map(specNamed));
    const accounts = await openAccounts(run, chosen);
    for (const account of accounts) {
      if (!present.includes(account.spec)) account.warnings.push('it has a ledger, but its spec is gone');
      await attend(run, signer, account, (recorder) =>
        sweep(run, recorder, account, (commit) => specAt(run.remote.repository, commit, account.spec)),
      );
    }
    return reportOn(accounts, await updateDashboard(run, 'apply', accounts, present), runtime, onlyNew);
  };
  return connected(runtime, sweepAll, { role: 'apply', specs: names, onlyNew });
}

function reportOn(accounts: readonly Account[], warnings: string[], { colors }: Runtime, onlyNew = false): Report {
  const problems = accounts.flatMap(({ failure, spec }) => problemsIn(failure?.error, spec));
  const results = accounts.flatMap((account) => account.results);
  const hasOnlyResults = results.length > 0 && accounts.every(({ refusals }) => refusals.length === 0);
  return {
    exit: highest(accounts.map((account) => exitOf(account, onlyNew))),
    json: { specs: accounts.map((account) => ({ ...accountJson(account), results: account.results })), warnings },
    text: () => {
      const lines = [...accounts.flatMap((account) => accountLines(account, colors)), ...warnings.map(inert)];
      return lines.length > 0 || problems.length > 0 ? lines.join('\n') : nothingToApply(accounts);
    },
    markdown: hasOnlyResults ? () => results.map(renderResultPage).join('\n') : undefined,
    problems,
  };
}

function nothingToApply(accounts: readonly Account[]): string {
  const waiting = accounts.flatMap(({ ledger }) => ledger?.summary.pending ?? []).length;
  if (waiting === 0) return 'Nothing to apply.';
  return `Nothing to apply. Not approved: ${plural(waiting, 'plan')}; see \`writepath status\`.`;
}
