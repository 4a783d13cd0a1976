import type { Entry } from '../../model/entry.ts';
import { ledgerBranch } from '../../model/layout.ts';
import type { LogLine, Tampering } from '../../model/standing.ts';
import type { Remote } from '../run.ts';
import { checkEntries, entryFiles, type Keyring, startPosition } from './entries.ts';

/** Reads a whole ledger with no help from its checkpoints, and checks every signature. */
export async function readHistory(
  { repository, tips }: Remote,
  spec: string,
  keyring: Keyring,
): Promise<{ entries: Entry[]; tampering: Tampering[] }> {
  const tip = tips.branches.get(ledgerBranch(spec));
  const commits = tip === undefined ? [] : await repository.history(undefined, tip);
  const tampering = new Map<string, Tampering>();
  const note = (commit: string, path: string, what: Tampering['what']): void => {
    if (!tampering.has(`${commit} ${path}`)) tampering.set(`${commit} ${path}`, { spec, commit, path, what });
  };
  for (const { id, changes } of commits) {
    for (const { path, status } of changes) {
      if (path.startsWith('plans/') && status !== 'added') note(id, path, status === 'deleted' ? 'removed' : 'changed');
    }
  }

  const entries: Entry[] = [];
  const last = { plan: 0, apply: 0 };
  const files = await checkEntries(repository, spec, keyring, entryFiles(commits), startPosition());
  for (const { entry, fault, commit, path, role } of files) {
    if (fault) note(commit, path, fault);
    if (!entry) continue;
    // A gap in the sequence shows an entry that was cut out of the history itself.
    if (entry.sequence !== last[role] + 1) note(commit, `${role} entry ${last[role] + 1}`, 'removed');
    last[role] = entry.sequence;
    entries.push(entry);
  }
  return { entries, tampering: [...tampering.values()] };
}

/** One line for each operation that was written, and for each other event that people care about. */
export function logLines(entries: readonly Entry[]): LogLine[] {
  return entries.flatMap((entry): LogLine[] => {
    const line = {
      at: entry.at,
      spec: entry.spec,
      plan: 'plan' in entry ? entry.plan?.id : undefined,
      event: entry.kind,
    };
    switch (entry.kind) {
      case 'result':
        return entry.outcomes.map((outcome) => ({ ...line, approver: entry.authority.approver, outcome }));
      case 'recheck':
        return entry.outcomes.map((outcome) => ({ ...line, outcome, detail: entry.dismissed }));
      case 'claim':
        return [{ ...line, approver: entry.authority.approver, detail: `tier ${entry.authority.tier}` }];
      case 'proposal':
        return [
          {
            ...line,
            detail: [`tier ${entry.tier}`, entry.request.by && `asked by ${entry.request.by}`, entry.request.reason]
              .filter(Boolean)
              .join(', '),
          },
        ];
      case 'end':
        return [{ ...line, detail: `${entry.as}${entry.refusal ? ` (${entry.refusal.code})` : ''}: ${entry.reason}` }];
      case 'refusal':
        return [{ ...line, detail: entry.refusal ? `${entry.refusal.code}: ${entry.refusal.reason}` : 'cleared' }];
      case 'rejection':
        return [{ ...line, detail: `${entry.operations.length} of its operations will not be proposed again` }];
      case 'corrections':
        return [{ ...line, detail: `${entry.count} corrected in the target and left alone` }];
      case 'lift':
        return [line];
      case 'told':
      case 'digest':
      case 'swept':
      case 'ran':
        return [];
      default:
        return entry satisfies never;
    }
  });
}
