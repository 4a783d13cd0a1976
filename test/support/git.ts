import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';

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
export function gitFolder(path, config) {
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

/** Puts an SSH key at this path and returns its public half. Within a process, one file name has one key. */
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

export function branchesOf(bare) {
  return refsIn(join(bare, 'refs/heads'));
}

/** Nothing packs the refs of these repositories, so each is a file. */
export function refsIn(folder) {
  try {
    const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
    const files = entries.filter((entry) => entry.isFile() && !entry.name.endsWith('.lock'));
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8').trim()]));
  } catch (error) {
    // A push has just deleted a branch.
    if (error.code === 'ENOENT') return refsIn(folder);
    throw error;
  }
}
