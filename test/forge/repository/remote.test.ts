import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { PROBE_BRANCH } from '../../../runner/model/layout.ts';
import { gitIn } from '../../support/git.ts';
import { hook, workbench } from './workbench.ts';

const LEDGER = 'writepath/ledger/contacts';

test('a shallow single-branch clone sees all branches and the whole history', async () => {
  const { person, first, clone, open, repository } = await workbench();
  const ledger = person.push({ entry: '1' }, LEDGER);
  const main = person.push({ second: '2' });
  const shallow = await open(clone('shallow', '--depth=1'));
  expect(await shallow.knownTips()).toEqual({ defaultBranch: 'main', main, branches: new Map() });
  expect(await shallow.isAncestor(first, main)).toBe(true);
  expect(await shallow.history(undefined, main)).toMatchObject([{ id: first }, { changes: [{ path: 'second' }] }]);
  const tips = { defaultBranch: 'main', main, branches: new Map([[LEDGER, ledger]]) };
  expect([await shallow.fetch(), await shallow.knownTips()]).toEqual([tips, tips]);
  expect(await shallow.name()).toBe(await repository.name());
});

test('a fetch follows a rewind, a deletion and a new default branch, and prunes only our branches', async () => {
  const { person, remote, repository, first } = await workbench();
  person.push({ entry: '1' }, LEDGER);
  person.push({ plan: '1' }, 'writepath/plan/contacts/a');
  const trunk = person.push({ other: '1' }, 'release/trunk');
  await repository.fetch();
  gitIn(repository.root, ['update-ref', 'refs/remotes/origin/gone', first]);
  gitIn(remote, ['update-ref', `refs/heads/${LEDGER}`, first]);
  gitIn(remote, ['branch', '-D', 'writepath/plan/contacts/a']);
  gitIn(remote, ['symbolic-ref', 'HEAD', 'refs/heads/release/trunk']);
  const tips = { defaultBranch: 'release/trunk', main: trunk, branches: new Map([[LEDGER, first]]) };
  expect([await repository.fetch(), await repository.knownTips()]).toEqual([tips, tips]);
  expect(gitIn(repository.root, ['rev-parse', 'origin/gone'])).toBe(first);
  gitIn(remote, ['symbolic-ref', 'HEAD', 'refs/heads/none']);
  await expect(repository.fetch()).rejects.toThrow('no default branch');
});

test('runs that share a shallow clone all get the tips, and one of their claims wins', async () => {
  const { person, clone, open } = await workbench();
  person.push({ second: '2' });
  const shared = clone('shared', '--depth=1');
  const parent = person.push({ entry: '1' }, LEDGER);
  const runs = await Promise.all([1, 2, 3, 4, 5, 6].map(() => open(shared)));
  for (const tips of await Promise.all(runs.map((run) => run.fetch()))) expect(tips.branches.get(LEDGER)).toBe(parent);
  const claim = async (run, nonce) =>
    run.push({ [LEDGER]: await run.commit({ parent, message: `Claim ${nonce}`, files: {}, at: new Date() }) });
  const statuses = (await Promise.all(runs.map(claim))).map(({ status }) => status);
  expect(statuses.sort()).toEqual(['pushed', ...Array(5).fill('rejected')]);
});

test('a push is all or none, and one that is cut off is unclear', async () => {
  const { repository, commit, first, remote } = await workbench();
  const [one, two] = [await commit(first, { a: '1' }), await commit(first, { a: '2' })];
  await repository.push({ [LEDGER]: one });
  expect(await repository.push({ [LEDGER]: two, 'writepath/plan/a/b': two })).toMatchObject({ status: 'rejected' });
  expect([...(await repository.fetch()).branches]).toEqual([[LEDGER, one]]);
  hook(remote, 'pre-receive', 'kill $PPID');
  expect(await repository.push({ [LEDGER]: await commit(one) })).toMatchObject({ status: 'unclear' });
});

test("git and its hooks never see the runner's keys", async () => {
  const { repository, open, remote, first, folder } = await workbench();
  hook(remote, 'pre-receive', `env > '${folder}/seen'`);
  const keys = {
    WRITEPATH_PLAN_KEY: 'sample-key',
    WRITEPATH_APPLY_KEY: 'sample-key',
    WRITEPATH_READER_KEY: 'sample-key',
  };
  await (await open(repository.root, { ...keys, KEPT: 'yes', EDITOR: 'vi', GIT_SSH_COMMAND: 'ssh' })).push({
    side: first,
  });
  expect(readFileSync(join(folder, 'seen'), 'utf8')).toContain('KEPT=yes');
  expect(readFileSync(join(folder, 'seen'), 'utf8')).not.toContain('sample-key');
});

describe('the rewind probe', () => {
  const probe = async (repository) => repository.refusesRewind(await repository.fetch());

  test.each([true, false])('six at once, and one more, all find protection to be %s', async (protects) => {
    const { remote, clone, open } = await workbench();
    gitIn(remote, ['config', 'receive.denyNonFastForwards', String(protects)]);
    const runs = await Promise.all([1, 2, 3, 4, 5, 6].map((number) => open(clone(`run-${number}`))));
    expect(await Promise.all(runs.map(probe))).toEqual(Array(6).fill(protects));
    expect(await probe(runs[0])).toBe(protects);
  });

  test('once the branch exists it takes one push, and notices when protection is lifted', async () => {
    const { remote, repository, folder } = await workbench();
    await probe(repository);
    hook(remote, 'pre-receive', `echo push >> '${folder}/pushes'`);
    expect(await probe(repository)).toBe(true);
    expect(readFileSync(join(folder, 'pushes'), 'utf8')).toBe('push\n');
    gitIn(remote, ['config', 'receive.denyNonFastForwards', 'false']);
    expect(await probe(repository)).toBe(false);
  });

  test('a lost race for the ref, or a remote that is down, proves nothing', async () => {
    const { remote, repository } = await workbench();
    await probe(repository);
    const tips = await repository.fetch();
    gitIn(remote, ['config', 'receive.denyNonFastForwards', 'false']);
    hook(remote, 'pre-receive', `touch refs/heads/${PROBE_BRANCH}.lock`);
    await expect(repository.refusesRewind(tips)).rejects.toThrow('cannot tell');
    renameSync(remote, `${remote}.away`);
    await expect(repository.refusesRewind(tips)).rejects.toBeInstanceOf(OutageError);
  });
});
