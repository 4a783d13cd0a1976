import { devNull } from 'node:os';
import type { Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import type { Environment } from '../../model/environment.ts';
import { messageOf, OutageError } from '../../model/errors.ts';
import { APPLY_KEY, PLAN_KEY, READER_KEY } from '../../model/settings.ts';

export type GitConfig = readonly (readonly [key: string, value: string])[];

export interface GitOptions {
  input?: Buffer | string;
  /** Passed in the environment, since other users can read a process's arguments. */
  config?: GitConfig;
  /** Gives up after this many milliseconds without output. */
  patience?: number;
}

export interface GitResult {
  ok: boolean;
  code: number;
  stdout: string;
  /** Cleared of secrets. */
  stderr: string;
}

const WITHHELD = new Set([PLAN_KEY, APPLY_KEY, READER_KEY]);
/** A calling hook sets these, and they would point git elsewhere or change what a path means. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|\w+_PATHSPECS)$/;

const FIXED_VARIABLES = { LC_ALL: 'C', GIT_NO_REPLACE_OBJECTS: '1', GIT_GRAFT_FILE: '', GIT_TERMINAL_PROMPT: '0' };
const FIXED_CONFIG: GitConfig = [
  ['core.hooksPath', devNull],
  ['core.commitGraph', 'false'],
  ['i18n.logOutputEncoding', 'UTF-8'],
  ['maintenance.auto', 'false'],
  ['gc.auto', '0'],
];

/** Runs git in one folder, so that the user's hooks, replace refs and grafts have no say in the result. */
export class Git {
  constructor(
    readonly folder: string,
    readonly environment: Environment,
  ) {}

  variables(config: GitConfig = []): Record<string, string | undefined> {
    const inherited = Object.entries(this.environment.variables).filter(
      ([name, value]) => value !== undefined && !WITHHELD.has(name) && !REDIRECTING.test(name),
    );
    const variables: Record<string, string | undefined> = { ...Object.fromEntries(inherited), ...FIXED_VARIABLES };
    let count = Number(variables.GIT_CONFIG_COUNT ?? 0);
    for (const [key, value] of [...FIXED_CONFIG, ...config]) {
      variables[`GIT_CONFIG_KEY_${count}`] = key;
      variables[`GIT_CONFIG_VALUE_${count++}`] = value;
    }
    return { ...variables, GIT_CONFIG_COUNT: String(count) };
  }

  /** The output of a command that has to succeed. */
  async run(command: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(command, options);
    if (result.ok) return result.stdout;
    throw failure(command[0], result);
  }

  async attempt(command: readonly string[], { input, config, patience }: GitOptions = {}): Promise<GitResult> {
    const variables = this.variables(config);
    const abort = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let ended = { code: -1, stderr: '' };
    const git = simpleGit({
      baseDir: this.folder,
      abort: abort.signal,
      input: () => input,
      // By default, output that arrives more than 50 ms after the exit is lost.
      completion: { onClose: true, onExit: false },
      // The environment is the user's own, with their SSH command and credential helper.
      allowEnvironment: Object.keys(variables),
      allowConfig: ['*'],
      unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
      // The exit code decides. By default, a failure that prints nothing passes for success.
      errors: (_, { exitCode, stdErr }) => {
        ended = { code: exitCode ?? -1, stderr: Buffer.concat(stdErr).toString() };
        return undefined;
      },
    });
    git.env(variables).outputHandler((_, stdout, stderr) => {
      // simple-git sleeps for 50 ms after a command that it has seen no data from.
      stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
      if (patience) timer = abortWhenSilent([stdout, stderr] as Readable[], patience, abort);
    });
    try {
      const stdout = await git.raw([...command]);
      if (abort.signal.aborted) ended = { code: -1, stderr: 'the remote stopped answering' };
      return { ok: ended.code === 0, code: ended.code, stdout, stderr: this.environment.redact(ended.stderr) };
    } catch (error) {
      throw new OutageError('forge', `cannot run git: ${this.environment.redact(messageOf(error))}`);
    } finally {
      clearTimeout(timer);
    }
  }
}

function abortWhenSilent(streams: Readable[], patience: number, abort: AbortController): NodeJS.Timeout {
  const timer = setTimeout(() => {
    abort.abort();
    // A transport that outlives git would hold these open.
    for (const stream of streams) stream.destroy();
  }, patience);
  for (const stream of streams) stream.on('data', () => timer.refresh());
  return timer;
}

/** What git said, on one line, without progress and hints. */
export function complaint({ stderr, code }: GitResult): string {
  const lines = stderr.split(/[\r\n]+/).map((line) => line.replace(/^(fatal|error): /, '').trim());
  const said = lines.filter(
    (line) => line && !/^hint:|^remote:$|\d+% \(|, done\.$|Total \d+|^Delta compression/.test(line),
  );
  return said.slice(-6).join('; ').slice(0, 1000) || `exit code ${code}`;
}

export function failure(command: string | undefined, result: GitResult): OutageError {
  return new OutageError('forge', `git ${command} failed: ${complaint(result)}`);
}

export function isObjectId(text: string): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/** Ids can come from a plan. Anything but a full one could be read as an option or a revision expression. */
export function checkedId(text: string): string {
  if (isObjectId(text)) return text;
  throw new OutageError('forge', `${JSON.stringify(text.slice(0, 80))} is not a commit id`);
}
