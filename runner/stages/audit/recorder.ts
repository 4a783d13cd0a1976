import { randomBytes } from 'node:crypto';
import type { Announced, Entry } from '../../model/entry.ts';
import { OutageError } from '../../model/errors.ts';
import { ledgerBranch, PROBE_BRANCH, planBranch, planFolder, shortId } from '../../model/layout.ts';
import type { Memory } from '../../model/memory.ts';
import type { Role } from '../../model/settings.ts';
import type { KeyPair } from '../../model/signature.ts';
import type { Summary } from '../../model/summary.ts';
import type { Clock } from '../../model/time.ts';
import { renderResultPage } from '../../render/result.ts';
import { entryPath } from './entries.ts';
import { Ledger } from './ledger.ts';
import { checkpointFile, type Fold, type Folded, MEMORY, SUMMARY } from './replay.ts';
import { signedFile } from './signed-file.ts';

export interface Signer extends KeyPair {
  role: Role;
}

/** What goes out with the entries, in the same push. */
export interface Cargo {
  files?: Record<string, string | Uint8Array>;
  branches?: Record<string, string>;
}

/** Another run pushed first, so whatever was decided on the former ledger must be decided again. */
export class LedgerMoved extends OutageError {
  constructor(spec: string) {
    super('forge', `other runs keep moving ${ledgerBranch(spec)}`);
  }
}

const PUSH_ATTEMPTS = 3;
const RACES = 20;

/** Appends one role's entries to one spec's ledger. */
export class Recorder {
  /** Entries that are worth no push of their own. They go in front of the next ones. */
  riders: Announced[] = [];
  #root: string | undefined;

  constructor(
    public ledger: Ledger,
    readonly signer: Signer,
    readonly clock: Clock,
  ) {}

  /** The commit that the next entries will follow. For a new ledger, that is a first commit yet to be pushed. */
  async base(): Promise<string> {
    const { tip, spec, remote } = this.ledger;
    if (tip) return tip;
    const readme = `# Ledger of ${spec}\n\nAppend-only. Read it with \`writepath log\`.\n\nLedger ${randomBytes(16).toString('hex')}\n`;
    this.#root ??= await remote.repository.commit({
      parent: undefined,
      message: `Start the ledger of ${spec}`,
      files: { 'README.md': readme },
      at: this.clock.now(),
    });
    return this.#root;
  }

  /** Records decisions, which hold only for the ledger that they were made on. Throws `LedgerMoved` otherwise. */
  async decide(events: readonly Announced[], cargo: Cargo = {}): Promise<void> {
    if (events.length === 0) return;
    const { remote, spec, keyring } = this.ledger;
    const parent = await this.base();
    const entries = this.#number([...this.riders, ...events]);
    const summary = advance(SUMMARY, structuredClone(this.ledger.folded), entries);
    const known = await this.ledger.takeMemory();
    const memory = known && advance(MEMORY, known, entries);

    const files = {
      ...cargo.files,
      ...this.#filesFor(entries),
      ...this.#checkpoints(entries, parent, summary, memory),
    };
    const commit = await remote.repository.commit({ parent, message: messageFor(events), files, at: this.clock.now() });
    await this.#push(commit, cargo.branches, this.#chores(commit, events));
    this.riders = [];
    this.ledger = new Ledger(remote, spec, keyring, commit, summary, memory);
  }

  /** Records facts, which hold whatever else was appended meanwhile. */
  async state(events: readonly Announced[]): Promise<void> {
    for (let race = 1; ; race++) {
      try {
        return await this.decide(events);
      } catch (error) {
        if (!(error instanceof LedgerMoved) || race === RACES) throw error;
        await this.reopen();
      }
    }
  }

  async reopen(): Promise<void> {
    const { remote, spec, keyring } = this.ledger;
    this.riders = [];
    this.ledger = await Ledger.open(remote, spec, keyring);
  }

  #number(events: readonly Announced[]): Entry[] {
    const { role } = this.signer;
    const { spec, folded } = this.ledger;
    const at = this.clock.now().toISOString();
    return events.map((event, index) => ({
      format: 1,
      spec,
      role,
      sequence: folded.position[role].sequence + index + 1,
      at,
      ...event,
    }));
  }

  #filesFor(entries: readonly Entry[]): Record<string, string> {
    const files: Record<string, string> = {};
    for (const entry of entries) {
      files[entryPath(entry)] = signedFile('entry', entry, this.signer);
      if (entry.kind === 'result') files[`${planFolder(entry.plan)}/result.md`] = renderResultPage(entry);
    }
    return files;
  }

  #checkpoints(
    entries: readonly Entry[],
    parent: string,
    summary: Folded<Summary>,
    memory: Folded<Memory> | undefined,
  ): Record<string, string> {
    const { spec, keyring } = this.ledger;
    // Without the planner's keys, as when the settings are broken, the summary lacks its entries.
    if (this.signer.role !== 'apply' || keyring.plan.length === 0) return {};
    const files = { [SUMMARY.file]: checkpointFile(SUMMARY, summary, spec, parent, this.signer) };
    if (memory && entries.some(({ kind }) => MEMORY.needs(kind)))
      files[MEMORY.file] = checkpointFile(MEMORY, memory, spec, parent, this.signer);
    return files;
  }

  async #push(commit: string, others: Cargo['branches'], chores: Record<string, string | null>): Promise<void> {
    const { remote, spec, tip } = this.ledger;
    const branch = ledgerBranch(spec);
    for (let attempt = 1; ; attempt++) {
      const branches = { ...(attempt === 1 && chores), ...others, [branch]: commit };
      const pushed = await remote.repository.push(branches);
      if (pushed.status === 'pushed') {
        const known = new Map(remote.tips.branches);
        for (const [name, id] of Object.entries<string | null>(branches))
          id === null ? known.delete(name) : known.set(name, id);
        remote.tips = { ...remote.tips, branches: known };
        return;
      }
      remote.tips = await remote.repository.fetch().catch((error: unknown) => {
        // Pushing the same commit again is safe, and giving up could lose a result or spend an approval.
        if (attempt === PUSH_ATTEMPTS || !(error instanceof OutageError)) throw error;
        return remote.tips;
      });
      const found = remote.tips.branches.get(branch);
      if (found !== tip) {
        // A claim holds a nonce, so finding its commit there proves that this run's push went through.
        if (found && (await remote.repository.isAncestor(commit, found))) return;
        throw new LedgerMoved(spec);
      }
      if (attempt === PUSH_ATTEMPTS) throw new OutageError('forge', `cannot push ${branch}: ${pushed.reason}`);
      // A rival's push may hold the branch's lock without having moved it yet.
      await this.clock.sleep(100 * attempt);
    }
  }

  /** Changes to other branches that are worth no push of their own, and no second attempt. */
  #chores(commit: string, events: readonly Announced[]): Record<string, string | null> {
    const { remote, tip, summary } = this.ledger;
    const { branches } = remote.tips;
    // The first ledger brings the branch that apply will try to rewind.
    if (tip === undefined) return branches.has(PROBE_BRANCH) ? {} : { [PROBE_BRANCH]: commit };
    // Every fetch lists the plans' branches, so those of written plans go when the next plan is claimed.
    if (!events.some(({ kind }) => kind === 'claim')) return {};
    const written = summary.recent.filter(({ as }) => as === 'verified' || as === 'open');
    const spent = written.map(({ plan }) => planBranch(plan)).filter((name) => branches.has(name));
    return Object.fromEntries(spent.map((name) => [name, null]));
  }
}

function advance<State>(fold: Fold<State>, folded: Folded<State>, entries: readonly Entry[]): Folded<State> {
  for (const entry of entries) {
    fold.take(folded.state, entry);
    folded.position[entry.role] = { sequence: entry.sequence, at: entry.at };
  }
  return folded;
}

function messageFor(events: readonly Announced[]): string {
  const names = events.map((event) =>
    'plan' in event && event.plan ? `${event.kind} ${shortId(event.plan.id)}` : event.kind,
  );
  return `Record ${names.slice(0, 3).join(', ')}${names.length > 3 ? ' and more' : ''}`;
}
