import { expect, test } from 'vitest';
import { TEXT } from './scene.ts';

/** What holds on GitHub, Gitea and plain git alike. */
export function anyForge(scene) {
  const approver = (login) => scene.host.settings.approvers.find((one) => one.login === login);

  test('a plan gets one open pull request, however often it is ensured', async () => {
    const { plan, branch, pull } = await scene.propose();
    const forge = await scene.run();
    expect(pull).toMatchObject({ plan, state: 'open', branch, base: 'main' });
    expect(await forge.ensurePull(plan, TEXT, [])).toEqual(pull);
    expect(await forge.findPull(plan)).toEqual(pull);
    expect((await scene.host.pulls()).filter((one) => one.branch === branch)).toMatchObject([{ state: 'open' }]);
    expect(await forge.hosting()).toEqual({ isPublic: false });
  });

  test("an approver's merge is the plan's own, also after the default branch has moved", async () => {
    const { plan, branch, paths } = await scene.propose();
    await scene.host.push({ 'notes.md': plan.id });
    const merge = await scene.inspect(plan, await scene.host.merge(branch));
    expect(merge).toMatchObject({
      pull: { state: 'merged', branch, base: 'main' },
      landing: 'own',
      mergedBy: { ...approver('alice'), bot: false },
      mergerHasAccess: true,
      files: paths.map((path) => ({ path, status: 'added', mode: '100644' })),
      ...{ descriptionEdited: false, reopened: false, reviews: [], comments: [] },
    });
    expect(Math.abs(Date.now() - Date.parse(merge.mergedAt))).toBeLessThan(600_000);
    expect(await (await scene.run()).findPull(plan)).toMatchObject({ state: 'merged' });
  });

  test.each(['outsider', 'bot'])('a merge by the %s is credited to no approver', async (as) => {
    const { plan, branch } = await scene.propose();
    const { mergedBy } = await scene.inspect(plan, await scene.host.merge(branch, { as }));
    expect(mergedBy.sshKey).toBeUndefined();
    expect([approver('alice').id, approver('bob').id]).not.toContain(mergedBy.id ?? 'none');
  });

  test('a direct push is no approval', async () => {
    const { plan, branch } = await scene.propose();
    const merge = await scene.inspect(plan, await scene.host.pushDirectly(branch));
    if (scene.host.settings.forge.type === 'git') expect(merge.mergedBy).not.toHaveProperty('sshKey');
    else expect(merge.landing).toBe('other');
  });

  test('a review stays with the bytes that were reviewed, and a file added later shows', async () => {
    const { plan, branch, paths, head } = await scene.propose();
    await scene.host.review(branch, 'bob');
    await scene.host.push({ [paths[0]]: 'amount: 1000', 'extra.txt': plan.id }, branch);
    const { reviews, files } = await scene.inspect(plan, await scene.host.merge(branch));
    const reviewed = await scene.repository.objectId(head, paths[0]);
    expect(reviews).toMatchObject([
      { author: approver('bob'), state: 'approved', files: [{ blob: reviewed }, {}, {}] },
    ]);
    expect(files.map(({ path }) => path)).toEqual(['extra.txt', ...paths]);
    expect(files[1].blob).not.toBe(reviewed);
  });

  test("the second confirmation comes as the approver's comment", async () => {
    const { plan, branch } = await scene.propose();
    const { comments } = await scene.inspect(plan, await scene.host.merge(branch, { confirmDeletes: 3 }));
    expect(comments).toMatchObject([{ author: approver('alice'), body: '/confirm-deletes 3', edited: false }]);
  });

  test("a person's no reads as closed", async () => {
    const { plan, branch } = await scene.propose();
    await scene.host.close(branch);
    expect(await (await scene.run()).findPull(plan)).toMatchObject({ state: 'closed' });
  });

  test('closing deletes the branch, and can be repeated', async () => {
    const { plan, branch, pull } = await scene.propose();
    await (await scene.run()).closePull(pull);
    await (await scene.run()).closePull(pull);
    expect(await (await scene.run()).findPull(plan)).toMatchObject({ state: 'closed', branch });
    expect(scene.tips.branches.has(branch)).toBe(false);
  });

  test('the protected ledger refuses a rewind, the first time and after', async () => {
    expect(await scene.repository.refusesRewind(await scene.repository.fetch())).toBe(true);
    expect(await scene.repository.refusesRewind(await scene.repository.fetch())).toBe(true);
  });
}
