import { sha256 } from '../../../runner/model/canonical.ts';

/** A repository and its remote in memory, with straight histories only. A test replaces `push` or `fetch`. */
export class MemoryRepository {
  commits = new Map([['main', { parents: [], files: {}, message: '' }]]);
  main = 'main';
  branches = new Map();
  pushes = 0;
  probes = 0;
  isProtected = true;
  blobs = new Map();

  name = async () => 'example.com/acme/ops';
  parents = async (commit) => this.commits.get(commit).parents;
  isAncestor = async (ancestor, descendant) => this.line(descendant).includes(ancestor);
  fetch = async () => this.tips();
  push = async (branches) => this.accept(branches);

  tips() {
    return { defaultBranch: 'main', main: this.main, branches: new Map(this.branches) };
  }

  accept(branches) {
    this.pushes++;
    this.lastPush = branches;
    const moves = Object.entries(branches).filter(([, to]) => to !== null);
    if (moves.some(([name, to]) => this.branches.has(name) && !this.line(to).includes(this.branches.get(name))))
      return { status: 'rejected', reason: 'not a fast-forward' };
    for (const [name, to] of Object.entries(branches)) to ? this.branches.set(name, to) : this.branches.delete(name);
    return { status: 'pushed' };
  }

  /** The commits up to this one, oldest first. */
  line(commit) {
    return commit === undefined ? [] : [...this.line(this.commits.get(commit).parents[0]), commit];
  }

  tree(commit) {
    return Object.assign({}, ...this.line(commit).map((id) => this.commits.get(id).files));
  }

  async commit({ parent, message, files }) {
    const blobs = Object.entries(files).map(([path, content]) => {
      this.blobs.set(sha256(content), Buffer.from(content));
      return [path, sha256(content)];
    });
    const id = sha256(JSON.stringify([parent, message, blobs])).slice(0, 40);
    this.commits.set(id, { parents: parent ? [parent] : [], message, files: Object.fromEntries(blobs) });
    return id;
  }

  async read(object) {
    const [commit, path] = object.split(':');
    return this.blobs.get(path ? this.tree(commit)[path] : object);
  }

  async objectId(commit, path) {
    const inside = Object.entries(this.tree(commit)).filter(([name]) => `${name}/`.startsWith(`${path}/`));
    return inside.length > 0 ? sha256(JSON.stringify(inside)) : undefined;
  }

  async history(from, to, { folder = '' } = {}) {
    const commits = this.line(to).slice(this.line(to).indexOf(from) + 1);
    return commits.flatMap((id) => {
      const { parents, files } = this.commits.get(id);
      const changes = Object.entries(files).map(([path, blob]) => ({ path, blob, status: 'added', mode: '100644' }));
      const inside = changes.filter(({ path }) => path.startsWith(folder));
      return inside.length > 0 ? [{ id, parents, changes: inside }] : [];
    });
  }

  async refusesRewind() {
    this.probes++;
    return this.isProtected;
  }

  /** Someone changes the default branch. */
  async changeMain(files) {
    this.main = await this.commit({ parent: this.main, message: 'Change', files });
  }
}
