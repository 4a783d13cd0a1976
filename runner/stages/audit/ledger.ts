import { ledgerBranch, type PlanRef, planFolder } from '../../model/layout.ts';
import type { Memory } from '../../model/memory.ts';
import type { Summary } from '../../model/summary.ts';
import type { Remote } from '../run.ts';
import { type CheckedFile, checkEntries, type EntryFile, entryFiles, type Keyring, startPosition } from './entries.ts';
import { type Folded, MEMORY, replay, SUMMARY } from './replay.ts';

/** One spec's ledger as of one commit. */
export class Ledger {
  #memory: Promise<Folded<Memory>> | undefined;

  constructor(
    readonly remote: Remote,
    readonly spec: string,
    readonly keyring: Keyring,
    /** Undefined until the first entry starts the branch. */
    readonly tip: string | undefined,
    readonly folded: Folded<Summary>,
    memory?: Folded<Memory>,
  ) {
    this.#memory = memory && Promise.resolve(memory);
  }

  static async open(remote: Remote, spec: string, keyring: Keyring): Promise<Ledger> {
    const tip = remote.tips.branches.get(ledgerBranch(spec));
    return new Ledger(remote, spec, keyring, tip, await replay(SUMMARY, remote.repository, spec, tip, keyring));
  }

  /** This ledger, or the newer one that a later fetch has found. */
  async current(): Promise<Ledger> {
    const { remote, spec, keyring, tip } = this;
    return remote.tips.branches.get(ledgerBranch(spec)) === tip ? this : Ledger.open(remote, spec, keyring);
  }

  get summary(): Summary {
    return this.folded.state;
  }

  async memory(): Promise<Memory> {
    this.#memory ??= replay(MEMORY, this.remote.repository, this.spec, this.tip, this.keyring);
    return (await this.#memory).state;
  }

  /** Hands over the memory, if it was read, for the next commit's ledger to go on with. */
  async takeMemory(): Promise<Folded<Memory> | undefined> {
    const memory = this.#memory;
    this.#memory = undefined;
    return memory;
  }

  /** The files in a plan's name since a commit, whoever signed them; undefined when the ledger lacks that commit. */
  async filesAbout(plan: PlanRef, since: string): Promise<EntryFile[] | undefined> {
    const { repository } = this.remote;
    if (this.tip === undefined || !(await repository.isAncestor(since, this.tip))) return undefined;
    return entryFiles(await repository.history(since, this.tip)).filter(({ path }) =>
      path.startsWith(`${planFolder(plan)}/`),
    );
  }

  /** Checks some of the ledger's files, so their sequence has gaps. */
  check(files: readonly EntryFile[]): Promise<CheckedFile[]> {
    return checkEntries(
      this.remote.repository,
      this.spec,
      this.keyring,
      files,
      startPosition(),
      Number.POSITIVE_INFINITY,
    );
  }
}
