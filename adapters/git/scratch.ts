import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Connection } from '../../runner/model/adapter.ts';
import { OutageError } from '../../runner/model/errors.ts';
import { MINUTE } from '../../runner/model/time.ts';
import type { GitConfig } from './config.ts';

const LONGEST_COMMAND = 10 * MINUTE;
const LARGEST_OUTPUT = 1024 ** 3;

/** Git's variables that say how to reach a remote. The others could point at the user's repository, or log a token. */
const INHERITED = /^(?!GIT_)|^GIT_(SSH|SSL_|PROXY_|ASKPASS$|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

export interface Ending {
  output: Buffer;
  /** What git said, if it failed. */
  failure?: string;
}

/** A bare repository in a temporary folder, so that nothing touches the user's clone or borrows its credentials. */
export class Scratch {
  private constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
  ) {}

  static async open(connection: Connection<GitConfig>, identity: 'read' | 'write'): Promise<Scratch> {
    const env = variablesFor(connection, identity);
    const folder = await mkdtemp(join(tmpdir(), 'writepath-git-'));
    const scratch = new Scratch(folder, { ...env, GIT_DIR: folder }, connection.signal);
    try {
      await scratch.run(['init', '--quiet', '--bare', '--template=']);
      return scratch;
    } catch (error) {
      await scratch.close();
      throw error;
    }
  }

  async run(args: string[], input?: string): Promise<Buffer> {
    const { output, failure } = await this.attempt(args, input);
    if (failure === undefined) return output;
    throw new OutageError('target', `git ${args[0]} failed: ${failure}`, 'check `target.url` and the credentials');
  }

  attempt(args: string[], input = ''): Promise<Ending> {
    const { folder: cwd, env, signal } = this;
    const options = {
      cwd,
      env,
      signal,
      encoding: 'buffer',
      timeout: LONGEST_COMMAND,
      maxBuffer: LARGEST_OUTPUT,
    } as const;
    return new Promise((resolve) => {
      const child = execFile('git', args, options, (error, output, said) => {
        const words = said.toString().replace(/\s+/g, ' ').trim().slice(0, 500);
        resolve(error ? { output, failure: words || error.message } : { output });
      });
      // A git that ends before it has read everything says why by itself.
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  close(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}

/** A token goes in the environment, since every user of the machine can read a command line. */
function variablesFor({ config, environment }: Connection<GitConfig>, identity: 'read' | 'write'): NodeJS.ProcessEnv {
  const settings = [
    ['core.hooksPath', '/dev/null'],
    ['core.ignoreCase', 'false'],
    ['maintenance.auto', 'false'],
    ['user.name', 'writepath'],
    ['user.email', 'writepath@localhost'],
    ['http.followRedirects', 'false'],
  ];
  if (config.auth) settings.push(['credential.helper', ''], ['http.extraHeader', '']);
  const login = config.auth?.[identity];
  if (login) {
    const basic = environment.conceal(`${login.user ?? 'x-access-token'}:${environment.secret(login.token)}`);
    settings.push(['http.extraHeader', `Authorization: Basic ${Buffer.from(basic).toString('base64')}`]);
  }
  return Object.fromEntries([
    ...Object.entries(environment.variables).filter(([name]) => INHERITED.test(name)),
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ['GIT_ALLOW_PROTOCOL', 'https:http:ssh:file'],
    ['GIT_TERMINAL_PROMPT', '0'],
  ]);
}
