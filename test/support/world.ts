import { spawn } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { main } from '../../runner/cli/main.ts';
import { generateKeyPair } from '../../runner/model/signature.ts';
import { milliseconds } from '../../runner/model/time.ts';
import { GIT_ENV, gitIn, scratchFolder } from './git.ts';
import type { Host } from './host.ts';
import { plainGitHost } from './hosts/plain-git.ts';

export const KEYS = { plan: generateKeyPair(), apply: generateKeyPair(), reader: generateKeyPair() };

/** Real time plus whatever a test has skipped. A sleep is skipped too, for all but a moment. */
export class TestClock {
  ahead = 0;
  now = () => new Date(Date.now() + this.ahead);
  monotonic = () => performance.now() + this.ahead;
  sleep = async (length) => {
    await new Promise((resolve) => setTimeout(resolve, Math.min(length, 10)));
    this.ahead += Math.max(0, length - 10);
  };
  advance(duration) {
    this.ahead += milliseconds(duration);
  }
}

const asText = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, content]) => [
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : stringify(content),
    ]),
  );

function outcome(code, stdout, stderr, args) {
  return {
    code,
    stdout,
    stderr,
    output: stdout + stderr,
    json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined,
  };
}

/**
 * A repository on a host (plain git unless one is given), with settings, keys and the runner's clone. `files` maps
 * paths to text, or to objects that become YAML. It is removed when the test ends, unless `keep` is set.
 */
export async function createWorld<H extends Host>({
  files = {},
  env = {},
  settings = {},
  host = undefined as H | undefined,
  keep = false,
} = {}) {
  const world = new World(host ?? (await plainGitHost()), env);
  if (!keep) onTestFinished(() => world.close());
  world.settings = {
    version: 1,
    ...world.host.settings,
    keys: { plan: [KEYS.plan.publicKey], apply: [KEYS.apply.publicKey] },
    ...settings,
  };
  await world.host.push(asText({ 'writepath.yaml': world.settings, ...files }));
  world.root = world.clone();
  return world;
}

export class World {
  folder = scratchFolder();
  clock = new TestClock();
  /** The runner's clone. */
  root = '';
  settings;
  /** Both keys, the forge token and the test's own variables. */
  env;
  #clones = 0;

  constructor(
    readonly host,
    env,
  ) {
    this.env = {
      ...GIT_ENV,
      HOME: this.folder,
      WRITEPATH_PLAN_KEY: KEYS.plan.secretKey,
      WRITEPATH_APPLY_KEY: KEYS.apply.secretKey,
      ...host.env,
      ...env,
    };
  }

  /** A fresh clone, as a job would have it. */
  clone({ shallow = false } = {}) {
    const path = join(this.folder, `clone-${++this.#clones}`);
    gitIn(this.folder, [
      'clone',
      '--quiet',
      '--template=',
      ...(shallow ? ['--depth=1'] : []),
      this.host.ownerRemote,
      path,
    ]);
    if (this.host.remote !== this.host.ownerRemote) gitIn(path, ['remote', 'set-url', 'origin', this.host.remote]);
    return path;
  }

  git(...args) {
    return gitIn(this.root, args);
  }

  /** Changes files in the runner's work tree only. That is enough for evidence. */
  write(files) {
    for (const [path, content] of Object.entries(asText(files))) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content);
    }
  }

  /** Commits files to the default branch as its owner, and puts them in the runner's work tree too. */
  async push(files) {
    this.write(files);
    return this.host.push(asText(files));
  }

  /** Runs the command line in this process, on the test's clock. */
  async run(
    args,
    { cwd = this.root, env = {}, signal = new AbortController().signal, ask = undefined, clock = this.clock } = {},
  ) {
    const [stdout, stderr] = [[], []];
    const code = await main(args, {
      cwd,
      clock,
      signal,
      ask,
      variables: { ...this.env, ...env },
      stdout: { write: (text) => stdout.push(text) },
      stderr: { write: (text) => stderr.push(text) },
      appendFile: appendFileSync,
    });
    return outcome(code, stdout.join(''), stderr.join(''), args);
  }

  /** Runs the built command as a process. The promise has the process as `child`. */
  exec(args, { cwd = this.root, env = {} } = {}) {
    const child = spawn(process.execPath, [process.env.WRITEPATH_TEST_BIN, ...args], {
      cwd,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [stdout, stderr] = [[], []];
    child.stdout.on('data', (chunk) => stdout.push(chunk));
    child.stderr.on('data', (chunk) => stderr.push(chunk));
    const ended = new Promise((resolve) => {
      child.on('close', (code) =>
        resolve(outcome(code, Buffer.concat(stdout).toString(), Buffer.concat(stderr).toString(), args)),
      );
    });
    return Object.assign(ended, { child });
  }

  /** The dry run. `operations` has those of all tiers. */
  async plan(...args) {
    const run = await this.run(['plan', '--json', ...args]);
    const specs = run.json.specs ?? [];
    return {
      ...run,
      operations: specs.flatMap(({ plans }) => plans.flatMap(({ operations }) => operations)),
      leftOut: specs.flatMap(({ leftOut }) => leftOut),
    };
  }

  /** `plans` has `{ id, tier, state, isNew, counts, folder, branch, pull }` for each; `plan` is the last of them. */
  propose(...args) {
    return this.offer(['propose', ...args]);
  }

  /** Any command that proposes: `propose`, `undo`, `drop` or `replan`. */
  async offer(args) {
    const run = await this.run([...args, '--json']);
    const specs = run.json.specs ?? [];
    const plans = specs.flatMap(({ plans }) => plans);
    return {
      ...run,
      plans,
      plan: plans.at(-1),
      leftOut: specs.flatMap(({ leftOut }) => leftOut),
      refusals: specs.flatMap(({ refusals }) => refusals),
    };
  }

  /** Merges as an approver and confirms the deletes. A queued plan needs nothing. */
  async approve(plan, options = {}) {
    if (plan.branch)
      await this.host.merge(plan.branch, { confirmDeletes: plan.counts.delete || undefined, ...options });
  }

  /** Takes the options of `run`. `statuses` has each outcome's status; `codes` each refusal's code. */
  async apply(options = {}) {
    const run = await this.run(['apply', '--json', ...(options.args ?? [])], options);
    const specs = run.json.specs ?? [];
    const results = specs.flatMap(({ results }) => results);
    const outcomes = results.flatMap(({ outcomes }) => outcomes);
    const refusals = specs.flatMap(({ refusals }) => refusals);
    return {
      ...run,
      results,
      outcomes,
      statuses: outcomes.map(({ status }) => status),
      refusals,
      codes: refusals.map(({ code }) => code),
    };
  }

  /** Proposes, approves and applies. Throws unless there was a plan. */
  async cycle(...args) {
    return this.#carryOut(await this.propose(...args));
  }

  /** The same for the undo of a plan. */
  async undo(id) {
    return this.#carryOut(await this.offer(['undo', id]));
  }

  async #carryOut(proposed) {
    if (!proposed.plan) throw new Error(`nothing was proposed: ${proposed.output}`);
    for (const plan of proposed.plans) if (plan.state === 'pending') await this.approve(plan);
    return { ...(await this.apply()), proposed, id: proposed.plan.id };
  }

  async show(id, ...args) {
    return (await this.run(['show', id, '--json', ...args])).json;
  }

  async log(...args) {
    return (await this.run(['log', '--json', ...args])).json;
  }

  async close() {
    await this.host.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
