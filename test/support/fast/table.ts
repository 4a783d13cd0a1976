import { TARGET } from './facts.ts';

/** A target in memory, with both halves of an adapter. A test replaces `beforeRead`, `answer` or `write`. */
export class Table {
  /** Each read as `list` or as the addressed ids and keys. */
  reads = [];
  /** The keys that each wave sent. */
  waves = [];
  connections = [];
  permission = { granted: true };
  transactional = undefined;

  constructor(items = []) {
    this.rows = new Map(items.map(({ id, item }) => [id, { ...item }]));
  }

  beforeRead = () => {};
  answer = (write) => this.store(write);

  store({ op, id, key, changes }) {
    if (op === 'delete') this.rows.delete(id);
    else this.rows.set(id ?? key, { ...this.rows.get(id), ...changes });
    return { status: 'accepted', id: id ?? key };
  }

  async #all(what) {
    this.reads.push(what);
    await this.beforeRead();
    return [...this.rows].map(([id, item]) => ({ id, item: { ...item } }));
  }

  list(keys) {
    this.listed = keys;
    return this.#all('list');
  }

  async read(addresses) {
    const names = addresses.map(({ id, values }) => id ?? values.code);
    return (await this.#all(names)).filter(({ id, item }) => names.includes(id) || names.includes(item.code));
  }

  async checkPermission(writes) {
    this.asked = writes;
    return this.permission;
  }

  async write(wave) {
    const sent = [];
    this.waves.push(sent);
    for (const write of wave.writes) {
      if (!wave.mayStart()) return;
      sent.push(write.key);
      wave.answered(write, await this.answer(write));
    }
  }

  async close() {}

  get adapter() {
    const open = async (connection) => {
      this.connections.push(connection);
      return this;
    };
    const capabilities = () => ({ transactional: this.transactional });
    return { capabilities, resolve: () => TARGET, reader: open, writer: open };
  }
}
