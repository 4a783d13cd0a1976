import type { Entry } from '../../model/entry.ts';
import { emptyMemory, MEMORABLE, type Memory, remember } from '../../model/memory.ts';
import type { Repository } from '../../model/repository.ts';
import type { KeyPair } from '../../model/signature.ts';
import { emptySummary, type Summary, summarize } from '../../model/summary.ts';
import { checkEntries, entryFiles, type Keyring, type Position, startPosition } from './entries.ts';
import { openSignedFile, signedFile } from './signed-file.ts';

/** One way to add up a ledger's entries. */
export interface Fold<State> {
  file: string;
  empty(): State;
  needs(kind: string): boolean;
  take(state: State, entry: Entry): void;
  save(state: State): unknown;
  load(saved: unknown): State;
}

export const SUMMARY: Fold<Summary> = {
  file: 'summary.json',
  empty: emptySummary,
  needs: () => true,
  take: summarize,
  save: (summary) => summary,
  load: (saved) => saved as Summary,
};

export const MEMORY: Fold<Memory> = {
  file: 'memory.json',
  empty: emptyMemory,
  needs: (kind) => MEMORABLE.some((memorable) => memorable === kind),
  take: remember,
  save: (memory) => Object.entries(memory).map(([name, map]) => [name, [...map]]),
  load: (saved) => ({
    ...emptyMemory(),
    ...Object.fromEntries((saved as [string, []][]).map(([name, pairs]) => [name, new Map(pairs)])),
  }),
};

export interface Folded<State> {
  state: State;
  position: Position;
}

/**
 * The state after a ledger commit, signed by the apply job and stored in that commit. It only saves time: an old
 * one, a forged one or none at all gives the same state, from a longer replay.
 */
interface Checkpoint {
  format: 1;
  spec: string;
  file: string;
  /** The parent of the commit that it was made for. */
  parent: string;
  position: Position;
  state: unknown;
}

export function checkpointFile<State>(
  fold: Fold<State>,
  { state, position }: Folded<State>,
  spec: string,
  parent: string,
  keys: KeyPair,
): string {
  const checkpoint: Checkpoint = { format: 1, spec, file: fold.file, parent, position, state: fold.save(state) };
  return signedFile('checkpoint', checkpoint, keys);
}

/** Adds up a ledger from its history, not from its last tree, so that removing a file undoes nothing. */
export async function replay<State>(
  fold: Fold<State>,
  repository: Repository,
  spec: string,
  tip: string | undefined,
  keyring: Keyring,
): Promise<Folded<State>> {
  if (tip === undefined) return { state: fold.empty(), position: startPosition() };
  const [bytes, parents] = await Promise.all([repository.read(`${tip}:${fold.file}`), repository.parents(tip)]);
  const found = (bytes && openSignedFile('checkpoint', bytes, keyring.apply)?.content) as Checkpoint | undefined;
  const isOurs = found?.format === 1 && found.spec === spec && found.file === fold.file;
  const isCurrent = isOurs && parents.length === 1 && parents[0] === found.parent;
  const checkpoint = isCurrent || (isOurs && (await repository.isAncestor(found.parent, tip))) ? found : undefined;

  const state = checkpoint ? fold.load(checkpoint.state) : fold.empty();
  const position = checkpoint?.position ?? startPosition();
  if (isCurrent) return { state, position };

  const files = entryFiles(await repository.history(checkpoint?.parent, tip));
  const unseen = files.filter(
    ({ role, sequence, kind }) => sequence > position[role].sequence && (role === 'plan' || fold.needs(kind)),
  );
  for (const { entry } of await checkEntries(repository, spec, keyring, unseen, position))
    if (entry) fold.take(state, entry);
  return { state, position };
}
