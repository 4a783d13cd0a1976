import { expect, test } from 'vitest';
import { OutageError } from '../../../runner/model/errors.ts';
import { TEXT } from './scene.ts';

/** What holds on GitHub and Gitea. */
export function serverForge(scene) {
  test.each(['merge', 'squash', 'rebase'])('a %s counts, also once the branch is deleted', async (method) => {
    const { plan, branch, paths } = await scene.propose();
    await scene.host.push({ 'notes.md': plan.id });
    // The head is then a commit that the runner has never fetched.
    if (method !== 'rebase') await scene.host.push({ [paths[0]]: 'changed' }, branch);
    const commit = await scene.host.merge(branch, { method });
    await scene.host.deleteBranch(branch);
    expect(await scene.inspect(plan, commit)).toMatchObject({
      pull: { ...TEXT, branch, author: { login: scene.host.runner } },
      landing: 'own',
      mergedBy: { login: 'alice' },
      files: paths.map((path) => ({ path })),
    });
  });

  test('approvers are asked to review, even when one of them cannot be', async () => {
    const { branch } = await scene.propose(['nobody-here', 'alice', scene.host.runner, 'bob']);
    expect((await scene.host.reviewers(branch)).sort()).toEqual(['alice', 'bob']);
  });

  test('a plan with no pull request has no merge', async () => {
    const { plan, branch } = await scene.pushPlan();
    expect(await scene.inspect(plan, await scene.host.pushDirectly(branch))).toBeUndefined();
  });

  test('a plan that rides in on another pull request is not approved', async () => {
    const { plan, head } = await scene.propose();
    await scene.repository.push({ carrier: head });
    await scene.host.openPull('carrier', 'bot');
    expect(await scene.inspect(plan, await scene.host.merge('carrier'))).toMatchObject({ landing: 'other' });
  });

  test('a second pull request from the branch does not undo a rejection', async () => {
    const { plan, branch, pull } = await scene.propose();
    await scene.host.close(branch);
    expect(await (await scene.run()).ensurePull(plan, TEXT, [])).toMatchObject({ number: pull.number });
    await scene.host.openPull(branch, 'bot');
    const merge = await scene.inspect(plan, await scene.host.merge(branch));
    expect(merge).toMatchObject({ landing: 'other', mergedBy: undefined, pull: { state: 'closed' } });
  });

  test('reopening, a changed description and an edited comment all show', async () => {
    const { plan, branch } = await scene.propose();
    await scene.host.close(branch);
    await scene.host.reopen(branch);
    await scene.host.editDescription(branch, 'Nothing to see.');
    await scene.host.editComment(await scene.host.comment(branch, 'alice', 'Why?'), '/confirm-deletes 1');
    expect(await scene.inspect(plan, await scene.host.merge(branch))).toMatchObject({
      reopened: true,
      pull: { description: 'Nothing to see.' },
      comments: [{ body: '/confirm-deletes 1', edited: true }],
    });
  });

  test('a dismissed approval and a request for changes are no approvals', async () => {
    const { plan, branch } = await scene.propose(['alice']);
    await scene.host.review(branch, 'bob');
    await scene.host.dismissReviews(branch);
    await scene.host.requestChanges(branch, 'outsider');
    const { reviews } = await scene.inspect(plan, await scene.host.merge(branch));
    const seen = reviews.map(({ author, state }) => `${author.login} ${state}`);
    expect(seen).toEqual(['bob dismissed', 'outsider changes-requested']);
  });

  test("a comment is posted once and kept current, and a copy of its marker is not the runner's", async () => {
    const { branch, pull } = await scene.propose();
    const copy = '<!-- writepath:result -->\n\nAll verified.';
    await scene.host.comment(branch, 'outsider', copy);
    const forge = await scene.run();
    await Promise.all([1, 2].map(() => forge.ensureComment(pull.number, { marker: 'result', body: 'One open.' })));
    await (await scene.run()).ensureComment(pull.number, { marker: 'result', body: 'Two open.' });
    expect(await scene.host.comments(branch)).toEqual([
      { author: 'outsider', body: copy },
      { author: scene.host.runner, body: '<!-- writepath:result -->\n\nTwo open.' },
    ]);
  });

  test('an issue is created, updated and closed, and never created only to be closed', async () => {
    await scene.host.openIssue('outsider', 'Copy', '<!-- writepath:board -->\n\nAll is well.');
    const issue = { marker: 'board', title: 'Board', body: 'One waits.\n', open: true };
    await (await scene.run()).ensureIssue({ ...issue, open: false });
    expect(await (await scene.run()).readIssue('board')).toBeUndefined();
    await (await scene.run()).ensureIssue(issue);
    const forge = await scene.run();
    expect(await forge.readIssue('board')).toBe('One waits.\n');
    await forge.ensureIssue({ ...issue, body: 'Two wait.' });
    expect(await forge.readIssue('board')).toBe('Two wait.');
    await forge.ensureIssue({ ...issue, body: 'None waits.', open: false });
    expect(await (await scene.run()).readIssue('board')).toBeUndefined();
    expect(await scene.host.issues()).toMatchObject([
      { author: 'outsider', open: true, body: expect.stringContaining('All is well.') },
      { author: scene.host.runner, open: false, body: expect.stringContaining('None waits.') },
    ]);
  });

  test('a wrong or missing token is an outage, never "no pull request"', async () => {
    const { plan } = await scene.propose();
    for (const token of ['not-a-valid-token', undefined]) {
      const forge = await scene.run({ WRITEPATH_FORGE_TOKEN: token, GITHUB_TOKEN: token });
      const error = await forge.findPull(plan).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(OutageError);
      expect(error.fix).toContain('token');
      expect(error.message).not.toContain('not-a-valid-token');
    }
  });

  // These two change the repository for good, so they come last.
  test('a merger who has since lost access is reported', async () => {
    const { plan, branch } = await scene.propose();
    const commit = await scene.host.merge(branch, { as: 'bob' });
    await scene.host.removeAccess('bob');
    expect(await scene.inspect(plan, commit)).toMatchObject({ landing: 'own', mergerHasAccess: false });
  });

  test('a public repository is reported', async () => {
    await scene.host.makePublic();
    expect(await (await scene.run()).hosting()).toEqual({ isPublic: true });
  });
}
