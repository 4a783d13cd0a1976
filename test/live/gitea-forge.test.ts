import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { anyForge } from '../forge/suite/any-forge.ts';
import { useScene } from '../forge/suite/scene.ts';
import { serverForge } from '../forge/suite/server-forge.ts';
import { giteaHost } from '../support/hosts/gitea.ts';
import { startGitea } from './servers/gitea.ts';

let gitea = null;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

describe('Gitea', () => {
  const scene = useScene(() => giteaHost(gitea));
  anyForge(scene);
  serverForge(scene);
});

describe('Gitea alone', () => {
  const scene = useScene(() => giteaHost(gitea));

  test("a rebase that fast-forwards is the plan's own merge", async () => {
    const { plan, branch, head } = await scene.propose();
    expect(await scene.host.merge(branch, { method: 'rebase' })).toBe(head);
    expect(await scene.inspect(plan, head)).toMatchObject({ landing: 'own', files: [{}, {}, {}] });
  });

  test("a fork's branch of the same name is not the plan's", async () => {
    const { plan, branch } = await scene.pushPlan();
    await scene.host.api('outsider', 'POST', '/forks', {});
    await scene.host.openPull(`outsider:${branch}`, 'outsider');
    expect(await (await scene.run()).findPull(plan)).toBeUndefined();
  });

  test('comments and reviews past the first page are read', async () => {
    const { plan, branch, pull } = await scene.propose();
    for (let count = 0; count < 50; count++) {
      await scene.host.api('outsider', 'POST', `/issues/${pull.number}/comments`, { body: `Noise ${count}` });
      await scene.host.api('outsider', 'POST', `/pulls/${pull.number}/reviews`, { event: 'COMMENT', body: 'Noise' });
    }
    await scene.host.close(branch);
    await scene.host.reopen(branch);
    await scene.host.review(branch, 'bob');
    const merge = await scene.inspect(plan, await scene.host.merge(branch));
    expect(merge).toMatchObject({ reopened: true, reviews: [{ author: { login: 'bob' } }] });
    expect(merge.comments).toHaveLength(50);
  });

  test('a reopening shows behind a page of code comments', async () => {
    const { plan, branch, pull, paths } = await scene.propose();
    const comments = Array.from({ length: 50 }, () => ({ path: paths[0], body: 'Noise', new_position: 1 }));
    await scene.host.api('outsider', 'POST', `/pulls/${pull.number}/reviews`, { event: 'COMMENT', comments });
    await scene.host.close(branch);
    await scene.host.reopen(branch);
    expect(await scene.inspect(plan, await scene.host.merge(branch))).toMatchObject({ reopened: true });
  });

  test('a link to a file leads to it', async () => {
    const { head, paths } = await scene.pushPlan();
    await scene.host.makePublic();
    const page = await fetch((await scene.run()).fileUrl(head, paths[2]));
    expect(await page.text()).toContain(`review.md${paths[2].split('/')[3]}`);
  });

  test('the runner cannot push to the default branch', async () => {
    const { head } = await scene.pushPlan();
    expect(await scene.repository.push({ main: head })).toMatchObject({ status: 'rejected' });
  });

  test('without its rule, the ledger is found unprotected', async () => {
    await scene.host.api('owner', 'DELETE', `/branch_protections/${encodeURIComponent('writepath/ledger/**')}`);
    expect(await scene.repository.refusesRewind(await scene.repository.fetch())).toBe(false);
  });

  test('a repository that detects manual merges is not trusted', async () => {
    await scene.host.api('owner', 'PATCH', '', { has_pull_requests: true, autodetect_manual_merge: true });
    expect((await (await scene.run()).hosting()).untrustworthy).toContain('manual merges');
  });
});
