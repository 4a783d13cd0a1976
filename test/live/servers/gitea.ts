import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const NOBODY = 65534;
const PASSWORD = 'sample-password';
/** `owner` administers the server. The others become collaborators with write access. */
const COLLABORATORS = ['alice', 'bob', 'outsider', 'bot'];

export type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** Starts a real Gitea on loopback, with the accounts owner, alice, bob, outsider and bot. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'writepath-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, appIni(folder, port));
  // Gitea refuses to run as root.
  const identity = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (identity.uid) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...identity, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, USER: 'gitea' } };
  const cli = (line) => promisify(execFile)('gitea', ['--config', config, ...line.split(' ')], options);
  await cli('migrate');
  await cli(`admin user create --admin --username owner --password ${PASSWORD} --email owner@example.com`);

  const server = spawn('gitea', ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);
  const users: Record<string, { login: string; id: number; token: string; password: string }> = {};

  async function stop() {
    process.off('exit', kill);
    if (kill()) await once(server, 'exit');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Calls the API as an account. A failure throws an error with its `status`. */
  async function api(as, method, path, body?) {
    const authorization = users[as] ? `token ${users[as].token}` : `Basic ${btoa(`${as}:${PASSWORD}`)}`;
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (response.ok) return text ? JSON.parse(text) : undefined;
    throw Object.assign(new Error(`${method} ${path}: ${response.status} ${text}`), { status: response.status });
  }

  async function signIn(login) {
    const { sha1 } = await api(login, 'POST', `/users/${login}/tokens`, { name: 'test', scopes: ['all'] });
    users[login] = { login, id: (await api(login, 'GET', '/user')).id, token: sha1, password: PASSWORD };
  }

  let repositories = 0;
  /** An empty private repository. Only `owner` may push to `main`, and nobody may rewind a ledger branch. */
  async function createRepository(repo = `sample-${++repositories}`) {
    const path = `/repos/owner/${repo}`;
    await api('owner', 'POST', '/user/repos', { name: repo, private: true, default_branch: 'main' });
    for (const login of COLLABORATORS) {
      await api('owner', 'PUT', `${path}/collaborators/${login}`, { permission: 'write' });
    }
    const ownerOnly = { enable_push_whitelist: true, push_whitelist_usernames: ['owner'] };
    for (const rule of [{ rule_name: 'main', ...ownerOnly }, { rule_name: 'writepath/ledger/**' }]) {
      await api('owner', 'POST', `${path}/branch_protections`, { enable_push: true, ...rule });
    }
    const remote = `${url}/owner/${repo}.git`;
    const remoteAs = (login) => remote.replace('//', `//${login}:${users[login].token}@`);
    return { owner: 'owner', repo, path, remote, remoteAs };
  }

  try {
    while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null) throw new Error(readFileSync(join(folder, 'log/gitea.log'), 'utf8'));
      await sleep(100);
    }
    await signIn('owner');
    for (const username of COLLABORATORS) {
      const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
      await api('owner', 'POST', '/admin/users', account);
      await signIn(username);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, users, api, createRepository, stop };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

function appIni(folder, port) {
  return `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[log]
MODE = file
LEVEL = Warn
ROOT_PATH = ${folder}/log
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
`;
}
