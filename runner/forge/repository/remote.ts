import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, OutageError } from '../../model/errors.ts';
import type { PushResult, Tips } from '../../model/repository.ts';
import { credentialsFor, parseRemote } from './address.ts';
import { checkedId, complaint, failure, type Git, type GitResult } from './git.ts';
import type { Objects } from './objects.ts';

const OURS = 'writepath/';
const HEADS = 'refs/heads/';
const TRACKING = 'refs/remotes/origin/';
const PATIENCE_SECONDS = 60;
const FETCH_ATTEMPTS = 8;

const FETCH = ['fetch', '--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];
const PUSH = ['push', '--porcelain', '--progress', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
/** The same as `--unshallow`, which fails when another run has just done so. */
const WHOLE_HISTORY = '--depth=2147483647';
/** What git says when another run in this clone is updating the same ref. */
const CONTENDED = /cannot lock ref|unable to update local ref|\.lock'|shallow file has changed|could not delete ref/i;

/** Everything that talks to `origin`, and the refs that mirror it. */
export class Remote {
  #url: Promise<URL> | undefined;
  #deepened = false;

  constructor(
    readonly git: Git,
    readonly objects: Objects,
    readonly shallowFile: string,
  ) {}

  url(): Promise<URL> {
    this.#url ??= this.git.attempt(['remote', 'get-url', 'origin']).then(({ ok, stdout }) => {
      if (ok) return parseRemote(stdout.trim(), this.git.folder, this.git.environment);
      throw new InputError({
        message: 'this repository has no remote "origin"',
        fix: 'run `git remote add origin URL`',
      });
    });
    return this.#url;
  }

  /** The tips are the remote's own answer, since other runs in this clone may move the tracking refs at any time. */
  async fetch(): Promise<Tips> {
    for (let attempt = 1; ; attempt++) {
      const [tips, tracked] = await Promise.all([this.#advertised(), this.#tracked()]);
      const fetched = mirrors(tracked.tips, tips) && !this.#isShallow() ? undefined : await this.#download(tips);
      if (fetched && !fetched.ok) {
        if (attempt === FETCH_ATTEMPTS || !CONTENDED.test(fetched.stderr)) throw failure('fetch', fetched);
      } else if (!fetched || (await this.#holds(tips))) {
        if (tracked.head !== tips.defaultBranch) {
          await this.git.attempt(['symbolic-ref', `${TRACKING}HEAD`, TRACKING + tips.defaultBranch]);
        }
        return tips;
      } else if (attempt === FETCH_ATTEMPTS) {
        throw new OutageError('forge', "the remote's branches keep changing while they are fetched");
      }
      await sleep(Math.random() * 25 * 2 ** attempt);
    }
  }

  async knownTips(): Promise<Tips | undefined> {
    const { head, tips } = await this.#tracked();
    // Only `git clone` and our own fetch record the default branch.
    const others = [...tips.keys()].filter((name) => !name.startsWith(OURS));
    const defaultBranch = head ?? ['main', 'master'].find((name) => tips.has(name)) ?? others[0];
    const main = defaultBranch && tips.get(defaultBranch);
    return defaultBranch && main ? { defaultBranch, main, branches: ours(tips) } : undefined;
  }

  /** A walk that stopped at a shallow clone's edge would give a wrong answer and no error. */
  async ensureHistory(): Promise<void> {
    if (this.#isShallow()) await this.fetch();
  }

  /** Fetches a commit that no branch need hold. False when the remote does not have it. */
  async obtain(commit: string): Promise<boolean> {
    if (await this.objects.hasCommit(checkedId(commit))) return true;
    const result = await this.#call([...FETCH, 'origin', commit]);
    if (!result.ok && !/not our ref|unadvertised object/.test(result.stderr)) throw failure('fetch', result);
    return this.objects.hasCommit(commit);
  }

  async push(branches: Readonly<Record<string, string | null>>): Promise<PushResult> {
    const refspecs = Object.entries(branches).map(
      ([name, id]) => `${id === null ? '' : checkedId(id)}:${HEADS}${name}`,
    );
    // Without a refspec, git would push the user's current branch.
    if (refspecs.length === 0) return { status: 'pushed' };
    const result = await this.send(refspecs, refspecs.length > 1 ? ['--atomic'] : []);
    if (result.ok) return { status: 'pushed' };
    const refusals = result.stdout.match(/(?<=^!\t.*\t)\[(remote )?rejected\].*/gm) ?? [];
    return {
      status: refusals.length > 0 ? 'rejected' : 'unclear',
      reason: [...refusals, complaint(result)].join('; '),
    };
  }

  send(refspecs: readonly string[], flags: readonly string[]): Promise<GitResult> {
    return this.#call([...PUSH, ...flags, 'origin', ...refspecs]);
  }

  async #call(command: readonly string[]): Promise<GitResult> {
    return this.git.attempt(command, {
      patience: PATIENCE_SECONDS * 1000,
      config: [
        ...credentialsFor(await this.url(), this.git.environment),
        // Ends git's HTTP transport too, which is a process of its own.
        ['http.lowSpeedLimit', '1'],
        ['http.lowSpeedTime', String(PATIENCE_SECONDS)],
      ],
    });
  }

  async #advertised(): Promise<Tips> {
    const result = await this.#call(['ls-remote', '--symref', 'origin', 'HEAD', `${HEADS}${OURS}*`]);
    if (!result.ok) throw failure('ls-remote', result);
    const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(result.stdout)?.[1];
    const main = /^([0-9a-f]+)\tHEAD$/m.exec(result.stdout)?.[1];
    if (!defaultBranch || !main) {
      const fix = 'push the default branch; in a bare remote, name it with `git symbolic-ref HEAD refs/heads/main`';
      throw new OutageError('forge', 'the remote "origin" has no default branch', fix);
    }
    const heads = [...result.stdout.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm)];
    return { defaultBranch, main, branches: ours(heads.map(([, id = '', name = '']) => [name, id])) };
  }

  async #tracked(): Promise<{ head: string | undefined; tips: Map<string, string> }> {
    const format = '--format=%(refname:lstrip=3) %(objectname) %(symref:lstrip=3)';
    const lines = (await this.git.run(['for-each-ref', format, TRACKING])).split('\n').filter(Boolean);
    const refs = lines.map((line) => line.split(' '));
    return {
      head: refs.find(([name]) => name === 'HEAD')?.[2] || undefined,
      tips: new Map(refs.filter(([name]) => name !== 'HEAD').map(([name = '', id = '']) => [name, id])),
    };
  }

  async #download({ defaultBranch }: Tips): Promise<GitResult> {
    const refspecs = [defaultBranch, `${OURS}*`].map((name) => `+${HEADS}${name}:${TRACKING}${name}`);
    const depth = this.#isShallow() ? [WHOLE_HISTORY] : [];
    const result = await this.#call([...FETCH, '--prune', ...depth, 'origin', ...refspecs]);
    this.#deepened ||= result.ok;
    return result;
  }

  async #holds({ main, branches }: Tips): Promise<boolean> {
    return (await Promise.all([main, ...branches.values()].map((id) => this.objects.hasCommit(id)))).every(Boolean);
  }

  #isShallow(): boolean {
    return !this.#deepened && existsSync(this.shallowFile);
  }
}

function ours(tips: Iterable<[string, string]>): Map<string, string> {
  return new Map([...tips].filter(([name]) => name.startsWith(OURS)));
}

function mirrors(tracked: Map<string, string>, { defaultBranch, main, branches }: Tips): boolean {
  const same = [...branches].every(([name, id]) => tracked.get(name) === id);
  return same && tracked.get(defaultBranch) === main && ours(tracked).size === branches.size;
}
