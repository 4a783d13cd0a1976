import type { Environment } from '../../runner/model/environment.ts';
import type { SpecMistake } from '../../runner/model/errors.ts';
import { isLoopback } from '../../runner/model/loopback.ts';
import { type Infer, object, secretSchema, settingSchema, text } from '../../runner/model/schema.ts';
import { forgeFileProblem, pathProblem } from '../files/paths.ts';

const identity = (description: string) =>
  object(
    description,
    { token: secretSchema, user: text('The user name that goes with the token. Default: `x-access-token`.') },
    ['token'],
  );

export const schema = object(
  'Text files on a branch of a git repository. A record has the key `path` and the field `content`.',
  {
    type: { const: 'git', description: 'The kind of target.' },
    url: { ...settingSchema, description: 'The repository: an HTTPS or SSH address, or a path.' },
    branch: text('The branch. The first apply starts it if it is missing.'),
    path: text('The folder on the branch that holds the records. Default: the top.'),
    auth: object(
      "Tokens for an HTTPS address. Default: each job's own git credentials, such as its SSH key.",
      { read: identity('Fetches. A public repository needs none.'), write: identity('Pushes.') },
      ['write'],
    ),
  },
  ['type', 'url', 'branch'],
);

export type GitConfig = Infer<typeof schema>;

export function placeOf(config: GitConfig, environment: Environment): GitConfig & { url: string } {
  return { ...config, url: environment.setting(config.url), path: config.path && withoutLastSlash(config.path) };
}

/** Git takes anything with a colon before its first slash for an address. */
export function isLocalPath(url: string): boolean {
  return !/^[^/]*:/.test(url);
}

export function checkPlace({ url, branch, path, auth }: GitConfig): SpecMistake[] {
  const problems = {
    url: typeof url === 'string' ? urlProblem(url, auth !== undefined) : undefined,
    branch: branchProblem(branch),
    path: path === undefined ? undefined : folderProblem(withoutLastSlash(path)),
  };
  return Object.entries(problems).flatMap(([key, problem]) => (problem ? [{ path: ['target', key], ...problem }] : []));
}

type Problem = Omit<SpecMistake, 'path'> | undefined;

/** No message repeats the address, which may hold a password. */
function urlProblem(url: string, hasToken: boolean): Problem {
  const known = /^(https?|ssh|file):\/\//.test(url) ? URL.canParse(url) : !/^[^/]*:(:|\/\/)/.test(url);
  if (!known || /^(-|$)|\p{Cc}/u.test(url)) {
    return {
      message: "the repository's address is not an HTTPS or SSH address or a path",
      fix: 'correct `target.url`',
    };
  }
  if (/^https?:\/\/[^/]*@|^ssh:\/\/[^/]*:[^/]*@/.test(url)) {
    return { message: "the repository's address holds a credential", fix: 'move it to `target.auth`' };
  }
  if (hasToken && !url.startsWith('https://') && !(url.startsWith('http://') && isLoopback(new URL(url).hostname))) {
    return { message: 'a token is sent only over HTTPS', fix: 'use an https:// address, or remove `target.auth`' };
  }
  return undefined;
}

function branchProblem(branch: string): Problem {
  if (/^writepath(\/|$)/i.test(branch)) {
    return { message: "branches under writepath/ hold the runner's plans and ledgers", fix: 'name another branch' };
  }
  const wellFormed = branch.split('/').every((part) => /^\w[\w.+-]*$/.test(part) && !/\.\.|\.(lock)?$/.test(part));
  if (wellFormed && !/^(refs\/|HEAD$)/.test(branch)) return undefined;
  return {
    message: `${JSON.stringify(branch)} is not a plain branch name`,
    fix: 'use letters, digits and . _ + - /, with no `refs/heads/`',
  };
}

function folderProblem(path: string): Problem {
  const problem = pathProblem(path) ?? forgeFileProblem(path);
  return problem ? { message: `the folder ${problem}`, fix: 'name one such as `docs`, or leave it out' } : undefined;
}

function withoutLastSlash(path: string): string {
  return path.replace(/(?<=.)\/$/, '');
}
