import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../../../adapters/git/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { OutageError } from '../../../runner/model/errors.ts';
import { bareRepository, connect, create, remove, scratchFolder, specFor, statuses, update } from '../files/support.ts';
import { serveGit } from './server.ts';

const auth = { read: { token: { secret: 'READ' } }, write: { token: { secret: 'WRITE' } } };
const tokens = { read: 'sample-read-token', write: 'sample-write-token' };

function site(files?, config = {}, options = {}) {
  const remote = bareRepository();
  if (files) remote.commit(files);
  return { remote, ...connect({ type: 'git', url: remote.url, branch: 'pages', ...config }, options) };
}

/** Lets someone else act once, between our last check and our push. */
function interrupted(action) {
  const actions = [action];
  return {
    mayStart() {
      actions.pop()?.();
      return true;
    },
  };
}

function mistakesIn(overrides) {
  const config = { type: 'git', url: 'https://git.example/site.git', branch: 'pages', ...overrides };
  return git.check(config, specFor(config));
}

test.each([
  ...[
    'writepath/ledger/a',
    'WritePath/plan',
    'writepath',
    'refs/heads/a',
    'HEAD',
    '-f',
    'a:b',
    'a*',
    'a..b',
    'a.lock',
  ].map((branch) => ({ branch })),
  ...['', '--upload-pack=x', 'ext::x', 'git://git.example/a', 'https://me:sample@git.example/a'].map((url) => ({
    url,
  })),
  { url: 'http://git.example/a', auth },
  { url: 'http://localhost.example/a', auth },
  { url: 'git@git.example:a.git', auth },
  ...['../a', '/a', '.git', '.github/workflows'].map((path) => ({ path })),
])('%j is a mistake in the spec', (overrides) => {
  expect(mistakesIn(overrides)).toMatchObject([{ path: ['target', Object.keys(overrides)[0]] }]);
});

test.each([
  { url: 'git@git.example:a/b.git' },
  { url: 'ssh://git@git.example:2222/a.git' },
  { url: '../site.git' },
  { branch: 'release/v1.2', path: 'docs/', auth },
])('%j is no mistake', (overrides) => {
  expect(mistakesIn(overrides)).toEqual([]);
});

test('an address from the environment is checked too, and its password is not shown', () => {
  const config = { type: 'git', url: { env: 'URL' }, branch: 'pages', path: 'docs/' };
  const resolve = (URL) => git.resolve(config, new Environment({ URL }), 'read');
  expect(resolve('https://git.example/a').address).toBe('https://git.example/a, branch pages, folder docs');
  expect(() => resolve('https://me:sample@git.example/a')).toThrow(/^the repository's address holds a credential$/);
});

test('a plan is one commit, which keeps modes and all that lies outside its folder', async () => {
  const { remote, write, list } = site({ 'docs/old.md': 'O', 'index.md': 'I' }, { path: 'docs' });
  remote.commit({ 'docs/run.sh': 'old' }, '100755');
  const parent = remote.tip();
  await write([remove('old.md', 'O'), create('fixes #1.md', 'N'), update('run.sh', 'old', 'new')]);
  expect(remote.files()).toEqual({ 'docs/fixes #1.md': 'N', 'docs/run.sh': 'new', 'index.md': 'I' });
  expect(await list()).toEqual({ 'fixes #1.md': 'N', 'run.sh': 'new' });
  expect(remote.git(['ls-tree', 'pages', 'docs/run.sh'])).toMatch(/^100755/);
  expect(remote.git(['log', '-1', '--format=%P%n%B', 'pages']).trim()).toBe(
    `${parent}\nApply a writepath plan for test\n\nFiles: 1 created, 1 updated, 1 deleted.`,
  );
});

test('a missing branch is empty until the first write starts it; a missing repository is an outage', async () => {
  const { remote, list, permission, write } = site();
  expect(await list('a.md')).toEqual({});
  expect(await permission(create('a.md', 'A'))).toEqual({ granted: true });
  expect(remote.tip()).toBe('');
  await write([create('a.md', 'A')]);
  expect(remote.files()).toEqual({ 'a.md': 'A' });
  await expect(site(undefined, { url: 'nowhere.git' }).read('a.md')).rejects.toThrow(OutageError);
});

test("a relative address starts at the repository's root, and git's variables do not lead into the user's clone", async () => {
  const remote = bareRepository();
  const theirs = scratchFolder();
  const env = { GIT_DIR: theirs, GIT_INDEX_FILE: join(theirs, 'index'), GIT_OBJECT_DIRECTORY: theirs };
  await connect({ type: 'git', url: 'site.git', branch: 'pages' }, { root: dirname(remote.url), env }).write([
    create('a.md', 'A'),
  ]);
  expect(remote.files()).toEqual({ 'a.md': 'A' });
  expect(readdirSync(theirs)).toEqual([]);
});

test("a branch with writepath's settings keeps the runner's files; any branch keeps its workflows", async () => {
  const own = site({ 'writepath.yaml': 'S', 'specs/a.yaml': 'S', 'README.md': 'R' });
  const tip = own.remote.tip();
  expect(await own.list()).toEqual({ 'README.md': 'R' });
  await expect(own.list('runner/index.ts')).rejects.toThrow('is protected');
  expect(statuses(await own.write([create('ok.md', 'x'), remove('writepath.yaml', 'S')]))).toEqual([
    'failed',
    'failed',
  ]);
  expect(own.remote.tip()).toBe(tip);

  const other = site({ 'specs/a.md': 'A' });
  expect(await other.list('package.json')).toEqual({ 'specs/a.md': 'A' });
  await expect(other.list('.github/workflows/a.yml')).rejects.toThrow('is protected');
  await expect(site({ docs: 'a file' }, { path: 'docs' }).list('a.md')).rejects.toThrow('that is a file');
});

test('a push that comes first is kept, and ours follows it', async () => {
  const { remote, write } = site({ 'a.md': 'A' });
  const answers = await write(
    [update('a.md', 'A', 'new')],
    interrupted(() => remote.commit({ 'b.md': 'theirs' })),
  );
  expect(statuses(answers)).toEqual(['accepted']);
  expect(remote.files()).toEqual({ 'a.md': 'new', 'b.md': 'theirs' });
});

test('a push that comes first and changes one of our files stops the whole plan', async () => {
  const { remote, write } = site({ 'a.md': 'A' });
  const writes = [create('b.md', 'B'), update('a.md', 'A', 'new')];
  const answers = await write(
    writes,
    interrupted(() => remote.commit({ 'a.md': 'theirs' })),
  );
  expect(statuses(answers)).toEqual([undefined, 'stale']);
  expect(remote.files()).toEqual({ 'a.md': 'theirs' });
});

test('a commit that someone takes off the branch meanwhile does not come back', async () => {
  const { remote, write } = site({ 'a.md': 'A' });
  remote.commit({ 'leak.txt': 'oops' });
  await write(
    [create('b.md', 'B')],
    interrupted(() => remote.git(['update-ref', 'refs/heads/pages', 'pages~'])),
  );
  expect(remote.files()).toEqual({ 'a.md': 'A', 'b.md': 'B' });
});

test("a rejected push fails with the remote's reason", async () => {
  const { remote, write } = site({ 'a.md': 'A' });
  remote.hook('pre-receive', 'echo the branch is frozen >&2; exit 1');
  expect(await write([create('b.md', 'B')])).toEqual([{ status: 'failed', reason: expect.stringContaining('frozen') }]);
  expect(remote.files()).toEqual({ 'a.md': 'A' });
});

test('a push that gets no answer is unknown, and is not sent again', async () => {
  const { remote, write } = site({ 'a.md': 'A' });
  remote.hook('reference-transaction', 'if [ "$1" = committed ]; then kill -9 $PPID; fi');
  expect(statuses(await write([create('b.md', 'B')]))).toEqual(['unknown']);
  expect(remote.git(['rev-list', '--count', 'pages'])).toBe('2\n');
});

test('each half sends only its own token, and a token that cannot push is found out before the write', async () => {
  const remote = bareRepository();
  remote.commit({ 'a.md': 'A' });
  const { origin, requests } = await serveGit(remote.url, tokens);
  const holding = (env) => connect({ type: 'git', url: `${origin}/site.git`, branch: 'pages', auth }, { env });
  const tokensSeen = () => [...new Set(requests.splice(0).map(({ token }) => token))];

  expect(await holding({ READ: tokens.read }).list()).toEqual({ 'a.md': 'A' });
  expect(tokensSeen()).toEqual([tokens.read]);
  const refusal = await holding({ WRITE: tokens.read }).permission(create('b.md', 'B'));
  expect(refusal).toEqual({ granted: false, reason: expect.stringContaining('403') });
  expect(tokensSeen()).toEqual([tokens.read]);
  expect(remote.files()).toEqual({ 'a.md': 'A' });

  await holding({ READ: tokens.read, WRITE: tokens.write }).write([create('b.md', 'B')]);
  expect(tokensSeen()).toEqual([tokens.write]);
  expect(remote.files()).toEqual({ 'a.md': 'A', 'b.md': 'B' });
});

test('a token follows no redirect', async () => {
  const { origin, requests } = await serveGit(bareRepository().url, tokens);
  const place = connect(
    { type: 'git', url: `${origin}/moved.git`, branch: 'pages', auth },
    { env: { READ: tokens.read } },
  );
  await expect(place.list()).rejects.toThrow('302');
  expect(requests).toHaveLength(1);
});
