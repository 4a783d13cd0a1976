import { specAt } from '../config/committed.ts';
import { specName } from '../config/spec.ts';
import { renderResultPage } from '../render/result.ts';
import { inert } from '../render/text.ts';
import { plural } from '../render/words.ts';
import { sweep } from '../stages/apply/index.ts';
import { attend, openAccounts } from '../stages/audit/attend.ts';
import { updateDashboard } from '../stages/audit/dashboard.ts';
import type { Report, Runtime } from './command.ts';
import { chooseSpecs } from './shared/choose.ts';
import { connected, signerFor } from './shared/connect.ts';
import { highest, problemsIn } from './shared/problems.ts';
import { accountJson, accountLines, exitOf } from './shared/report.ts';

export function apply(runtime: Runtime, names: string[], { onlyNew }: { onlyNew?: boolean }): Promise<Report> {
  const { colors } = runtime;
  const wanted = names.map((name) => (/\.ya?ml$/.test(name) ? specName(name) : name));
  return connected(
    runtime,
    async (run) => {
      const signer = signerFor(run, 'apply');
      const { present, chosen } = await chooseSpecs(run, wanted);
      const accounts = await openAccounts(run, chosen);
      for (const account of accounts) {
        if (!present.includes(account.spec)) account.warnings.push('it has a ledger, but its spec is gone');
        await attend(run, signer, account, (recorder) =>
          sweep(run, recorder, account, (commit) => specAt(run.remote.repository, commit, account.spec)),
        );
      }
      const warnings = await updateDashboard(run, 'apply', accounts, present);
      const problems = accounts.flatMap(({ failure, spec }) => problemsIn(failure?.error, spec));
      const results = accounts.flatMap((account) => account.results);
      const waiting = accounts.flatMap(({ ledger }) => ledger?.summary.pending ?? []).length;
      const idle = `Nothing to apply.${waiting > 0 ? ` Not approved: ${plural(waiting, 'plan')}; see \`writepath status\`.` : ''}`;
      return {
        exit: highest(accounts.map((account) => exitOf(account, onlyNew))),
        json: { specs: accounts.map((account) => ({ ...accountJson(account), results: account.results })), warnings },
        text: () =>
          [...accounts.flatMap((account) => accountLines(account, colors)), ...warnings.map(inert)].join('\n') ||
          (problems.length > 0 ? '' : idle),
        markdown:
          results.length > 0 && accounts.every(({ refusals }) => refusals.length === 0)
            ? () => results.map(renderResultPage).join('\n')
            : undefined,
        problems,
      };
    },
    { role: 'apply', specs: wanted, onlyNew },
  );
}
