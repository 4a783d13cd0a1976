import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Keeps the developer's own git settings and tokens out of a test. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

export function scratchFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), 'writepath-test-')));
}

export function gitIn(cwd, args, [name, email] = ['Sample', 'sample@example.com']) {
  const identity = ['-c', `user.name=${name}`, '-c', `user.email=${email}`, '-c', 'gc.auto=0'];
  return execFileSync('git', [...identity, ...args], { cwd, env: GIT_ENV, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** A bare repository that refuses to rewind any branch. */
export function bareRepository(path) {
  mkdirSync(path, { recursive: true });
  gitIn(path, ['init', '--bare', '--template=', '--initial-branch=main']);
  gitIn(path, ['config', 'receive.denyNonFastForwards', 'true']);
  return path;
}

/** Makes an SSH key at this path and returns its public half. */
export function sshKey(path) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path]);
  return execFileSync('ssh-keygen', ['-y', '-f', path], { encoding: 'utf8' }).split(/\s/, 2).join(' ');
}

/** A clone in which a test does, with ordinary git commands, what people do. */
export class Clone {
  constructor(
    readonly folder: string,
    remote: string,
  ) {
    mkdirSync(folder, { recursive: true });
    this.git('init', '--template=', '--initial-branch=main');
    this.git('remote', 'add', 'origin', remote);
  }

  git(...args) {
    return gitIn(this.folder, args);
  }

  /** Checks out the remote's branch, or else its `main`, or else stays on the unborn branch. */
  visit(branch = 'main') {
    this.git('fetch', '--prune', 'origin');
    const names = this.git('branch', '--remotes', '--list', `origin/${branch}`, 'origin/main').split(/\s+/);
    const start = names.find((name) => name === `origin/${branch}`) ?? names[0];
    if (start) this.git('checkout', '--force', '--detach', start);
  }

  /** Pushes `HEAD` and returns its id. */
  publish(branch = 'main') {
    this.git('push', 'origin', `HEAD:refs/heads/${branch}`);
    return this.git('rev-parse', 'HEAD');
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
