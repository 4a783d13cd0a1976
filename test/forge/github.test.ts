import { afterEach, describe, expect, test } from 'vitest';
import { OutageError } from '../../runner/model/errors.ts';
import { gitHubHost } from '../support/hosts/github.ts';
import { anyForge } from './suite/any-forge.ts';
import { EVERYTHING, TEXT, useScene } from './suite/scene.ts';
import { serverForge } from './suite/server-forge.ts';

describe('the GitHub double', () => {
  const scene = useScene(gitHubHost);
  anyForge(scene);
  serverForge(scene);
});

describe('GitHub alone', () => {
  const scene = useScene(gitHubHost);
  const state = () => scene.host.double.state;
  afterEach(() => scene.host.double.intercept());

  test.each([
    ['a fast-forward', 'fast-forward', {}],
    ["a merge that only uses GitHub's name", 'merge', { committer: ['GitHub', 'noreply@github.com'] }],
  ])('%s, pushed by an approver, makes it "merged" and is no approval', async (_, method, options) => {
    const { plan, branch } = await scene.propose();
    const merge = await scene.inspect(plan, state().pushDirectly(branch, 'alice', method, options));
    expect(merge).toMatchObject({ pull: { state: 'merged' }, mergedBy: { login: 'alice' }, landing: 'other' });
  });

  test('a pull request in a stack is no approval', async () => {
    const { plan, branch, pull } = await scene.propose();
    state().item(pull.number).stack = { base: { ref: 'main', sha: scene.tips.main }, size: 2, position: 1 };
    expect(await scene.inspect(plan, await scene.host.merge(branch))).toMatchObject({ landing: 'other' });
  });

  test("a squash that is another pull request's is no approval, though ours is merged after it", async () => {
    const { plan, branch, head } = await scene.propose();
    await scene.repository.push({ copy: head });
    await scene.host.openPull('copy', 'bot');
    const commit = await scene.host.merge('copy', { as: 'bot', method: 'squash' });
    await scene.host.merge(branch);
    expect(await scene.inspect(plan, commit)).toMatchObject({ mergedBy: { login: 'alice' }, landing: 'other' });
  });

  test('while GitHub lags, the landing is unknown', async () => {
    const { plan, branch } = await scene.propose();
    const commit = await scene.host.merge(branch, { method: 'squash' });
    state().lagging = true;
    expect(await scene.inspect(plan, commit)).toMatchObject({ landing: 'unknown' });
    state().lagging = false;
    expect(await scene.inspect(plan, commit)).toMatchObject({ landing: 'own' });
  });

  test('an edit that was put back still shows, and so does a bot', async () => {
    const { plan, branch } = await scene.propose();
    await scene.host.editDescription(branch, 'Harmless.');
    const commit = await scene.host.merge(branch, { as: 'bot' });
    await scene.host.editDescription(branch, TEXT.description);
    expect(await scene.inspect(plan, commit)).toMatchObject({ descriptionEdited: true, mergedBy: { bot: true } });
  });

  test("a fork's branch of the same name is not the plan's", async () => {
    const { plan, branch } = await scene.pushPlan();
    const fork = state().openPull('outsider', { head: branch, title: 'From a fork', fork: true });
    const forge = await scene.run();
    expect(await forge.findPull(plan)).toBeUndefined();
    expect(await forge.ensurePull(plan, TEXT, [])).toMatchObject({ number: fork.number + 1, branch });
  });

  test('reviews and comments past the first page are read', async () => {
    const { plan, branch, pull } = await scene.propose();
    for (let count = 0; count < 200; count++) state().comment(pull.number, 'outsider', 'Noise');
    const review = state().review(pull.number, 'outsider', 'COMMENTED');
    for (let id = 1; id <= 100; id++)
      state()
        .item(pull.number)
        .reviews.push({ ...review, id });
    await scene.host.requestChanges(branch, 'bob');
    const merge = await scene.inspect(plan, await scene.host.merge(branch, { confirmDeletes: 2 }));
    expect(merge.reviews).toMatchObject([{ state: 'changes-requested' }]);
    expect(merge.comments[200].body).toBe('/confirm-deletes 2');
  });

  test('a POST whose answer is lost is not sent again', async () => {
    const { plan, branch } = await scene.pushPlan();
    const forge = await scene.run();
    scene.host.double.intercept(({ method, path }, next) => {
      const answer = next();
      return method === 'POST' && path !== '/graphql' ? undefined : answer;
    });
    const { number } = await forge.ensurePull(plan, TEXT, []);
    const post = { marker: 'result', body: 'Verified.' };
    await expect(forge.ensureComment(number, post)).rejects.toBeInstanceOf(OutageError);
    await forge.ensureComment(number, post);
    expect((await scene.host.pulls()).filter((pull) => pull.branch === branch)).toHaveLength(1);
    expect(await scene.host.comments(branch)).toHaveLength(1);
  });

  test('any request that fails makes the inspection an outage, never a verdict', async () => {
    const { plan, branch } = await scene.propose();
    const commit = await scene.host.merge(branch);
    const forge = await scene.run();
    const failures = [
      { status: 403, body: { message: `rate limit for ${scene.host.env.GITHUB_TOKEN}` } },
      { status: 200, body: '<html>Sign in</html>' },
    ];
    for (const part of [
      /\d\/pulls$|s\/pulls$/,
      /pulls\/\d+$/,
      /git\/commits/,
      /graphql/,
      /events/,
      /permission/,
      /reviews/,
    ]) {
      for (const failure of failures) {
        scene.host.double.intercept(({ path }, next) => (part.test(path) ? failure : next()));
        const error = await forge.inspectMerge(plan, commit, EVERYTHING).catch((thrown) => thrown);
        expect(error, `${part} ${failure.status}`).toBeInstanceOf(OutageError);
        expect(error.message).not.toContain(scene.host.env.GITHUB_TOKEN);
      }
    }
  });

  test('a repository that has moved is an outage that says so, and the redirect is not followed', async () => {
    const { host } = scene;
    host.double.intercept(() => ({ status: 301, headers: { location: `${host.double.url}/elsewhere` }, body: {} }));
    await expect((await scene.run()).hosting()).rejects.toMatchObject({
      status: 301,
      fix: expect.stringContaining('has moved'),
    });
    expect(host.double.requests.map(({ path }) => path)).not.toContain('/elsewhere');
  });

  test("a plan's whole life takes under 25 requests, however long the history", async () => {
    for (let count = 0; count < 300; count++) {
      state().update(state().openIssue('bot', { title: 'Old' }).number, { state: 'closed' });
      state().openIssue('outsider', { title: 'Not ours' });
    }
    const { plan, branch } = await scene.pushPlan();
    const before = scene.host.double.requests.length;
    async function run(work) {
      const forge = await scene.run();
      await forge.hosting();
      await work(forge);
      const body = `${await forge.readIssue('dashboard')} and more`;
      await forge.ensureIssue({ marker: 'dashboard', title: 'Dashboard', body, open: true });
    }
    await run((forge) => forge.ensurePull(plan, TEXT, ['alice', 'bob']));
    const commit = await scene.host.merge(branch);
    await run(async (forge) => {
      const { pull } = await forge.inspectMerge(plan, commit, EVERYTHING);
      await forge.ensureComment(pull.number, { marker: 'result', body: 'Verified.' });
    });
    expect(scene.host.double.requests.length - before).toBe(21);
  });
});
