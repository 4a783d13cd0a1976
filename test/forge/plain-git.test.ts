import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mergePlan, reviewPlan } from '../../runner/forge/git-approval.ts';
import { Environment } from '../../runner/model/environment.ts';
import { InputError, OutageError } from '../../runner/model/errors.ts';
import { GIT_ENV, gitIn } from '../support/git.ts';
import { plainGitHost } from '../support/hosts/plain-git.ts';
import { anyForge } from './suite/any-forge.ts';
import { EVERYTHING, useScene } from './suite/scene.ts';

describe('plain git', () => {
  const scene = useScene(plainGitHost);
  const git = (...args) => gitIn(scene.repository.root, args);
  const signing = (as) => ['gpg.format=ssh', 'commit.gpgSign=true', `user.signingKey=${scene.host.keyOf(as)}`];
  anyForge(scene);

  test.each(['squash', 'rebase'])('a signed %s is no approval', async (method) => {
    const { plan, branch } = await scene.propose();
    const merge = await scene.inspect(plan, await scene.host.merge(branch, { method }));
    expect(merge).toMatchObject({ landing: 'other', mergedBy: { login: 'alice' } });
  });

  test('a signed merge counts with any message, and after the branch is gone', async () => {
    const { plan, branch } = await scene.propose();
    const commit = scene.host.clone.land(branch, 'merge', { message: 'Yes', config: signing('bob') });
    await scene.host.close(branch);
    expect(await scene.inspect(plan, commit)).toMatchObject({ landing: 'own', mergedBy: { login: 'bob' } });
  });

  test('the signed merge that `git pull` makes approves nothing that it brings along', async () => {
    const { plan, branch } = await scene.propose();
    const message = "Merge branch 'main' of example.com:operations";
    const commit = scene.host.clone.land(branch, 'merge', { message, config: signing('alice') });
    expect(await scene.inspect(plan, commit)).toMatchObject({ landing: 'other' });
  });

  test('a signature copied onto another commit is nobody’s', async () => {
    const { plan, branch } = await scene.propose();
    const signed = await scene.host.merge(branch, { confirmDeletes: 1 });
    await scene.run();
    const file = join(scene.repository.root, '.git', 'forged');
    writeFileSync(file, `${git('cat-file', 'commit', signed).replace('Deletes: 1', 'Deletes: 9')}\n`);
    const { mergedBy, comments } = await scene.inspect(plan, git('hash-object', '-w', '-t', 'commit', file));
    expect(mergedBy).not.toHaveProperty('sshKey');
    expect(comments[0].author).not.toHaveProperty('sshKey');
  });

  test("the user's own signature settings have no say", async () => {
    const { plan, branch } = await scene.propose();
    const commit = await scene.host.merge(branch, { as: 'outsider' });
    const signers = join(scene.repository.root, '.git', 'signers');
    writeFileSync(signers, `alice ${readFileSync(`${scene.host.keyOf('outsider')}.pub`)}`);
    const config = `${signers}.config`;
    writeFileSync(
      config,
      `[gpg "ssh"]\nallowedSignersFile = ${signers}\nprogram = true\n[log]\nshowSignature = true\n`,
    );
    const forge = await scene.run({ GIT_CONFIG_GLOBAL: config });
    const { mergedBy } = await forge.inspectMerge(plan, commit, EVERYTHING);
    expect(mergedBy).toEqual({ login: expect.stringContaining('unlisted key SHA256:'), bot: false });
  });

  test('without ssh-keygen the check is an outage, not a refusal', async () => {
    const { plan, branch } = await scene.propose();
    const commit = await scene.host.merge(branch);
    const onlyGit = join(scene.repository.root, '.git', 'bin');
    mkdirSync(onlyGit);
    const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'git'));
    symlinkSync(candidates.find(existsSync), join(onlyGit, 'git'));
    const forge = await scene.run({ PATH: onlyGit });
    await expect(forge.inspectMerge(plan, commit, EVERYTHING)).rejects.toThrow('ssh-keygen');
  });

  describe('approving', () => {
    const identity = { GIT_AUTHOR_NAME: 'Sample', GIT_COMMITTER_NAME: 'Sample', EMAIL: 'sample@example.com' };
    const environment = new Environment({ ...GIT_ENV, ...identity });
    const remoteMain = async () => (await scene.repository.fetch()).main;
    async function act(action, plan, as, { tips = undefined, ...more } = {}) {
      const options = { approvers: scene.host.settings.approvers, signingKey: as && scene.host.keyOf(as), ...more };
      return action(scene.repository, tips ?? (await scene.repository.fetch()), plan, options, environment);
    }

    test('a review and a merge are what the forge then reads, and the local branch follows', async () => {
      const { plan, paths } = await scene.propose();
      git('checkout', '-B', 'main', 'origin/main');
      await scene.host.push({ 'later.md': plan.id });
      await act(reviewPlan, plan, 'bob');
      const commit = await act(mergePlan, plan, 'alice', { confirmDeletes: 2 });
      expect(await scene.inspect(plan, commit)).toMatchObject({
        landing: 'own',
        mergedBy: { login: 'alice' },
        reviews: [{ author: { login: 'bob' }, files: paths.map((path) => ({ path })) }],
        comments: [{ body: '/confirm-deletes 2' }],
      });
      expect([scene.tips.main, git('rev-parse', 'main')]).toEqual([commit, commit]);
      expect(git('diff', '--name-only', 'main^', 'main').split('\n')).toEqual(paths);
      await expect(act(mergePlan, plan, 'alice')).rejects.toThrow('already merged');
    });

    test('a local change in the way stays, and the approval stands', async () => {
      const { plan } = await scene.propose();
      const before = git('rev-parse', 'main');
      git('config', 'merge.autoStash', 'true');
      writeFileSync(join(scene.repository.root, 'later.md'), 'Mine');
      await scene.host.push({ 'later.md': plan.id });
      expect(await act(mergePlan, plan, 'alice')).toBe(await remoteMain());
      expect(git('rev-parse', 'main')).toBe(before);
      expect(readFileSync(join(scene.repository.root, 'later.md'), 'utf8')).toBe('Mine');
    });

    test('an unlisted key, no key, or a branch with another file pushes nothing', async () => {
      const { plan, branch, head } = await scene.propose();
      const before = await remoteMain();
      await expect(act(mergePlan, plan, 'outsider')).rejects.toThrow('unlisted key');
      await expect(act(reviewPlan, plan, 'outsider')).rejects.toBeInstanceOf(InputError);
      await expect(act(mergePlan, plan, undefined)).rejects.toThrow('cannot sign');
      expect((await scene.repository.fetch()).branches.get(branch)).toBe(head);
      await scene.host.push({ 'writepath.yaml': 'approvers: []' }, branch);
      await expect(act(mergePlan, plan, 'alice')).rejects.toThrow('three files');
      expect(await remoteMain()).toBe(before);
    });

    test('a default branch that moved meanwhile is not overwritten', async () => {
      const { plan } = await scene.propose();
      const { tips } = scene;
      const moved = await scene.host.push({ 'later.md': plan.id });
      await expect(act(mergePlan, plan, 'alice', { tips })).rejects.toBeInstanceOf(OutageError);
      expect(await remoteMain()).toBe(moved);
    });
  });
});
