import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';

/** Keeps the developer's own git settings and tokens out of a test. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: process.env.WRITEPATH_TEST_GITCONFIG ?? devNull,
  GIT_CONFIG_NOSYSTEM: '1',
};

export function scratchFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), 'writepath-test-')));
}

export function gitIn(cwd, args, [name, email] = ['Sample', 'sample@example.com']) {
  const config = [`user.name=${name}`, `user.email=${email}`, 'gc.auto=0', 'maintenance.auto=false'];
  const words = [...config.flatMap((pair) => ['-c', pair]), ...args];
  return execFileSync('git', words, { cwd, env: GIT_ENV, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** What `git init` and `git config` would write. Every test needs two of these, and processes are its main cost. */
function gitFolder(path, config) {
  for (const name of ['objects/info', 'objects/pack', 'refs/heads', 'refs/tags'])
    mkdirSync(join(path, name), { recursive: true });
  writeFileSync(join(path, 'HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(join(path, 'config'), `[core]\nrepositoryformatversion = 0\n${config.join('\n')}\n`);
  return path;
}

/** A bare repository that refuses to rewind any branch. */
export function bareRepository(path) {
  return gitFolder(path, ['bare = true', '[receive]', 'denyNonFastForwards = true', 'autogc = false']);
}

const sshKeys = new Map();

/** Puts an SSH key at this path and returns its public half. Within a test file, one file name has one key. */
export function sshKey(path) {
  const name = basename(path);
  if (!sshKeys.has(name)) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path]);
    sshKeys.set(name, [readFileSync(path), readFileSync(`${path}.pub`, 'utf8')]);
  }
  const [secret, listed] = sshKeys.get(name);
  writeFileSync(path, secret, { mode: 0o600 });
  writeFileSync(`${path}.pub`, listed);
  return listed.split(/\s/, 2).join(' ');
}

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

export function branchesOf(bare) {
  return refsIn(join(bare, 'refs/heads'));
}

/** Nothing packs the refs of these repositories, so each is a file. */
function refsIn(folder) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const files = entries.filter((entry) => entry.isFile() && !entry.name.endsWith('.lock'));
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8').trim()]));
}
