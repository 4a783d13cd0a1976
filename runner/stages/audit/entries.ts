import type { Entry } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import { planFolder } from '../../model/layout.ts';
import { plannerEntrySchema } from '../../model/planner-entry.ts';
import type { Commit, Repository } from '../../model/repository.ts';
import type { Role, Settings } from '../../model/settings.ts';
import { validatorFor } from '../../model/validator.ts';
import { openSignedFile } from './signed-file.ts';

/** Without a bound, a planner could use up the sequence with one entry, and silence every later plan key. */
const LONGEST_STEP = 1000;

export type Keyring = Settings['keys'];

/** A role's keys, the retired ones too. */
export function keysEver(keyring: Keyring, role: Role): string[] {
  return [...keyring[role], ...(keyring.retired ?? []).filter((key) => key.role === role).map(({ key }) => key)];
}

/** How far each role's entries have been taken in. */
export type Position = Record<Role, { sequence: number; at: string }>;

export function startPosition(): Position {
  return { plan: { sequence: 0, at: '' }, apply: { sequence: 0, at: '' } };
}

/** A file that is named like an entry. Its name is anyone's word; only its content is signed. */
export interface EntryFile {
  commit: string;
  path: string;
  blob: string;
  role: Role;
  sequence: number;
  kind: string;
}

export function entryPath(entry: Entry): string {
  const folder =
    'plan' in entry && entry.plan ? planFolder(entry.plan) : `plans/${entry.spec}/${entry.at.slice(0, 7)}/runs`;
  return `${folder}/${entry.role}-${String(entry.sequence).padStart(6, '0')}-${entry.kind}.json`;
}

/** Every version of every entry that these commits wrote, whatever became of the file later. */
export function entryFiles(commits: readonly Commit[]): EntryFile[] {
  return commits.flatMap(({ id: commit, changes }) =>
    changes.flatMap(({ path, blob, status }) => {
      const [, role, sequence, kind] = /\/(plan|apply)-(\d+)-([a-z]+)\.json$/.exec(path) ?? [];
      return kind && status !== 'deleted'
        ? [{ commit, path, blob, role: role as Role, sequence: Number(sequence), kind }]
        : [];
    }),
  );
}

export interface CheckedFile extends EntryFile {
  /** Undefined for a file that does not count. */
  entry?: Entry;
  fault?: 'forged' | 'copied';
}

/**
 * Checks the files, and gives them in the order in which they count: the planner's, then the apply job's, each by its
 * own sequence. So no arrangement of commits can reorder entries or make one count twice. Advances `position`.
 */
export async function checkEntries(
  repository: Repository,
  spec: string,
  keyring: Keyring,
  files: readonly EntryFile[],
  position: Position,
  longestStep = LONGEST_STEP,
): Promise<CheckedFile[]> {
  const ordered = files.toSorted((a, b) => b.role.localeCompare(a.role) || a.sequence - b.sequence);
  const contents = await Promise.all(ordered.map(({ blob }) => repository.read(blob)));
  return ordered.map((file, index): CheckedFile => {
    const entry = openEntry(file, contents[index], spec, keyring, position[file.role].at);
    const isLeap = file.role === 'plan' && file.sequence > position.plan.sequence + longestStep;
    if (!entry || isLeap) return { ...file, fault: 'forged' };
    if (entry.sequence <= position[file.role].sequence) return { ...file, fault: 'copied' };
    position[file.role] = { sequence: entry.sequence, at: entry.at };
    return { ...file, entry };
  });
}

function openEntry(
  { role, path }: EntryFile,
  bytes: Buffer | undefined,
  spec: string,
  keyring: Keyring,
  lastAt: string,
): Entry | undefined {
  const opened = bytes && openSignedFile('entry', bytes, keysEver(keyring, role));
  if (!opened || (role === 'plan' && !validatorFor(plannerEntrySchema)(opened.content))) return undefined;
  const entry = opened.content as Entry;
  if (entry.format !== 1 && role === 'apply') {
    throw new InputError({
      file: path,
      message: 'a newer writepath wrote this ledger entry',
      fix: 'upgrade writepath',
    });
  }
  if (entry.format !== 1 || entry.role !== role || entry.spec !== spec || entryPath(entry) !== path) return undefined;
  if ('plan' in entry && entry.plan && entry.plan.spec !== spec) return undefined;
  // A backdated entry gains nothing once any later one is on the ledger.
  const retirement = keyring.retired?.find((retired) => retired.role === role && retired.key === opened.signer);
  const isTooLate = retirement && [entry.at, lastAt].some((at) => Date.parse(at) > Date.parse(retirement.at));
  return isTooLate ? undefined : entry;
}
