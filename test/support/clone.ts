import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** Keeps the developer's own git settings and tokens out of a test. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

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

/** A clone in which a test does, with ordinary git commands, what people do. */
export class Clone {
  constructor(
    readonly folder: string,
    remote: string,
  ) {
    const origin = [
      '[remote "origin"]',
      `url = ${JSON.stringify(remote)}`,
      'fetch = +refs/heads/*:refs/remotes/origin/*',
    ];
    gitFolder(join(folder, '.git'), ['bare = false', ...origin]);
  }

  git(...args) {
    return gitIn(this.folder, args);
  }

  /** Checks out the remote's branch, or else its `main`, or else stays on the unborn branch. */
  visit(branch = 'main') {
    this.git('fetch', '--prune', 'origin');
    const start = [branch, 'main'].map((name) => this.#tracked(name)).find(Boolean);
    if (start) this.git('checkout', '--force', '--detach', start);
  }

  /** Pushes `HEAD` and returns its id. */
  publish(branch = 'main') {
    this.git('push', 'origin', `HEAD:refs/heads/${branch}`);
    return this.#tracked(branch);
  }

  /** Nothing packs this clone's refs, so each is a file. */
  #tracked(branch) {
    const path = join(this.folder, '.git/refs/remotes/origin', branch);
    return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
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
    this.visit();
    const git = (...args) => gitIn(this.folder, [...config.flatMap((pair) => ['-c', pair]), ...args], committer);
    const head = `origin/${branch}`;
    if (method === 'rebase') git('cherry-pick', `HEAD..${head}`);
    else if (method === 'merge') git('merge', '--no-ff', '-m', message, head);
    else git('merge', method === 'squash' ? '--squash' : '--ff-only', head);
    if (method === 'squash') git('commit', '-m', message);
    return this.publish();
  }
}
