import { adapters } from '../../../adapters/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { generateKeyPair } from '../../../runner/model/signature.ts';
import { Account } from '../../../runner/stages/audit/attend.ts';
import { Ledger } from '../../../runner/stages/audit/ledger.ts';
import { Recorder } from '../../../runner/stages/audit/recorder.ts';
import { StillClock } from './clock.ts';
import { MemoryRepository } from './repository.ts';
import { Table } from './table.ts';

export const KEYS = { plan: generateKeyPair(), apply: generateKeyPair() };
export const KEYRING = { plan: [KEYS.plan.publicKey], apply: [KEYS.apply.publicKey] };
export const LEDGER = 'writepath/ledger/contacts';

/** What a stage needs around it, all in memory. Its table is the target of every spec with `type: table`. */
export class Job {
  repository = new MemoryRepository();
  clock = new StillClock();
  controller = new AbortController();
  account = new Account('contacts');

  constructor({ items = [], settings = {} } = {}) {
    this.table = new Table(items);
    // Not enumerable, since test files share their modules and some go through every adapter.
    Object.defineProperty(adapters, 'table', { value: this.table.adapter, configurable: true });
    this.run = {
      root: '',
      environment: new Environment({}),
      clock: this.clock,
      signal: this.controller.signal,
      progress() {},
      remote: { repository: this.repository, tips: this.repository.tips() },
      settings: { forge: { type: 'github' }, approvers: [], keys: KEYRING, ...settings },
      settingsAt: 'main',
      forge: {},
    };
  }

  /** On the ledger as the remote has it now. Give it a remote of its own to make it another run's. */
  async recorder(role = 'apply', { remote = this.run.remote, keyring = KEYRING } = {}) {
    remote.tips = this.repository.tips();
    return new Recorder(await Ledger.open(remote, 'contacts', keyring), { ...KEYS[role], role }, this.clock);
  }

  /** Another run records these events. */
  async rival(role, events, cargo) {
    const repository = Object.create(this.repository);
    repository.push = async (branches) => this.repository.accept(branches);
    await (await this.recorder(role, { remote: { repository } })).decide(events, cargo);
  }

  /** The entries on the remote's ledger, oldest first. */
  async entries() {
    const commits = await this.repository.history(undefined, this.repository.branches.get(LEDGER), { folder: 'plans' });
    const files = commits.flatMap(({ changes }) => changes).filter(({ path }) => /-\d+-\w+\.json$/.test(path));
    return Promise.all(files.map(async ({ blob }) => JSON.parse(await this.repository.read(blob)).signed));
  }

  async kinds() {
    return (await this.entries()).map(({ kind }) => kind);
  }
}
