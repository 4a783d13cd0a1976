import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { branchesOf, gitFolder, gitIn, refsIn } from './git.ts';

/** A folder in which a test does, with ordinary git commands, what people do. */
abstract class Checkout {
  constructor(readonly folder: string) {}

  /** The commit of each of the remote's branches, as of now. */
  protected abstract branches(): Map<string, string>;

  /** Puts `HEAD` on a branch of the remote and returns its id. */
  abstract publish(branch?: string): string;

  git(...args) {
    return gitIn(this.folder, args);
  }

  /** The commit that is checked out, or `ref: …` for a branch. */
  protected head() {
    return readFileSync(join(this.folder, '.git/HEAD'), 'utf8').trim();
  }

  /** Checks out the remote's branch, or else its `main`, or else stays on the unborn branch. */
  visit(branch = 'main') {
    const branches = this.branches();
    const start = branches.get(branch) ?? branches.get('main');
    if (start && start !== this.head()) this.git('checkout', '--force', '--detach', start);
    return branches;
  }

  commit(files, message = 'Change files') {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), content);
    }
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '-m', message);
  }

  /** Commits the files onto a branch of the remote. A new branch starts at `main`. */
  push(files, branch = 'main') {
    this.visit(branch);
    this.commit(files);
    return this.publish(branch);
  }

  /** Lands a branch on the remote's `main` by `merge`, `squash`, `rebase` or `fast-forward`. */
  land(branch, method, { message = 'Land a branch', committer = undefined, config = [] } = {}) {
    const head = this.visit().get(branch);
    const git = (...args) => gitIn(this.folder, [...config.flatMap((pair) => ['-c', pair]), ...args], committer);
    if (method === 'rebase') git('cherry-pick', `HEAD..${head}`);
    else if (method === 'merge') git('merge', '--no-ff', '-m', message, head);
    else git('merge', method === 'squash' ? '--squash' : '--ff-only', head);
    if (method === 'squash') git('commit', '-m', message);
    return this.publish();
  }
}

/** Fetches and pushes, so the remote's rules apply. */
export class Clone extends Checkout {
  constructor(folder: string, remote: string) {
    super(folder);
    const origin = [
      '[remote "origin"]',
      `url = ${JSON.stringify(remote)}`,
      'fetch = +refs/heads/*:refs/remotes/origin/*',
    ];
    gitFolder(join(folder, '.git'), ['bare = false', ...origin]);
  }

  protected branches() {
    this.git('fetch', '--prune', 'origin');
    return this.#tracked();
  }

  publish(branch = 'main') {
    this.git('push', 'origin', `HEAD:refs/heads/${branch}`);
    return this.#tracked().get(branch);
  }

  #tracked() {
    return refsIn(join(this.folder, '.git/refs/remotes/origin'));
  }
}

/** Works on a bare repository in place, as a forge's merge button does. That takes a third of a clone's processes. */
export class WorkTree extends Checkout {
  #seen = new Map();

  constructor(
    folder: string,
    readonly bare: string,
  ) {
    super(folder);
    mkdirSync(join(folder, '.git'), { recursive: true });
    writeFileSync(join(folder, '.git/commondir'), bare);
    writeFileSync(join(folder, '.git/HEAD'), 'ref: refs/worktree/first\n');
  }

  protected branches() {
    this.#seen = branchesOf(this.bare);
    return this.#seen;
  }

  /** What `git update-ref` would do. Fails if the branch has moved since the last visit. */
  publish(branch = 'main') {
    const path = join(this.bare, 'refs/heads', branch);
    const head = this.head();
    const commit = head.startsWith('ref:') ? refsIn(join(this.folder, '.git/refs/worktree')).get('first') : head;
    writeFileSync(join(this.folder, '.git/HEAD'), `${commit}\n`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.lock`, `${commit}\n`, { flag: 'wx' });
    if (branchesOf(this.bare).get(branch) !== this.#seen.get(branch)) throw new Error(`${branch} has moved`);
    renameSync(`${path}.lock`, path);
    this.#seen.set(branch, commit);
    return commit;
  }
}
