import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import colors from 'picocolors';
import { onTestFinished } from 'vitest';
import { init } from '../../runner/commands/init.ts';
import { Environment } from '../../runner/model/environment.ts';
import { gitIn, scratchFolder } from '../support/git.ts';

/** Someone with an empty home folder and an empty repository, who runs the built command. */
export function newcomer(remote?: string) {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [home, root] = [join(folder, "o'home dir"), join(folder, 'ops')];
  for (const path of [home, root]) mkdirSync(path);
  const env: Record<string, string> = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...words) => gitIn(root, words);
  git('init', '--initial-branch=main');
  if (remote) git('remote', 'add', 'origin', remote);

  const run = (program, words): Promise<{ code: number; stdout: string; stderr: string }> =>
    new Promise((resolve) => {
      execFile(program, words, { cwd: root, env }, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      );
    });
  const writepath = (...words) => run(process.execPath, [process.env.WRITEPATH_TEST_BIN, ...words]);

  return {
    ...{ folder, home, root, env, git, writepath },
    shell: (script) => run('sh', ['-ec', script]),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    has: (path) => existsSync(join(root, path)),
    write(path, text) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    },
    /** The command's `--json` output, and its exit code as `code`. */
    async json(...words) {
      const { code, stdout, stderr } = await writepath(...words, '--json');
      if (!stdout) throw new Error(stderr);
      return { code, ...JSON.parse(stdout) };
    },
  };
}

export const commandsOf = ({ next }) => next.flatMap(({ commands }) => commands);

/** The secret keys that `init` made, by variable. */
export function keysOf({ keyFolder }) {
  const lines = ['plan', 'apply'].map((role) => readFileSync(join(keyFolder, `${role}.env`), 'utf8'));
  return Object.fromEntries(lines.map((line) => /^export (\w+)=(\S+)/.exec(line).slice(1)));
}

/** For running a command in this process, which is cheaper. */
export function runtimeOf({ root, env }, ask?) {
  const clock = { now: () => new Date(), monotonic: () => performance.now(), sleep: (time) => sleep(time) };
  const { signal } = new AbortController();
  return {
    cwd: root,
    environment: new Environment(env),
    colors: colors.createColors(false),
    clock,
    signal,
    progress() {},
    ask,
  };
}

export async function setUp(user, options = {}, ask?) {
  return (await init(runtimeOf(user, ask), { workflows: false, ...options })).json;
}

/** A spec for the test CRM that reads data.csv. */
export function crmSpec(moreTarget = '', evidence = '{ type: csv, path: data.csv }') {
  return `version: 1
evidence:
  rows: ${evidence}
records:
  from: rows
  key: [email]
  fields: { email: row.email, name: row.name }
allow: { create: {}, update: {} }
target:
  type: http
  baseUrl: { env: CRM_URL }
  auth:
    read: { bearer: { secret: CRM_READ_TOKEN } }
    write: { bearer: { secret: CRM_WRITE_TOKEN } }
  id: item.id
  list: { get: /contacts, items: body }
  read: { get: "/contacts/{id}" }
  create: { post: /contacts }
  update: { patch: "/contacts/{id}" }
${moreTarget}
`;
}
