import { afterAll, expect, test } from 'vitest';
import { commandsOf, keysOf, newcomer } from '../setup/newcomer.ts';
import { startGitea } from './servers/gitea.ts';

const gitea = await startGitea();
afterAll(() => gitea.stop());

test("init's commands take a new Gitea repository to a set-up that doctor passes, and to its first pull request", async () => {
  const { owner, bot, alice } = gitea.users;
  await gitea.api('owner', 'POST', '/user/repos', { name: 'fresh', private: true, default_branch: 'main' });
  for (const login of ['alice', 'bot'])
    await gitea.api('owner', 'PUT', `/repos/owner/fresh/collaborators/${login}`, { permission: 'write' });
  const user = newcomer(`${gitea.url}/owner/fresh.git`);
  user.env.WRITEPATH_FORGE_TOKEN = owner.token;
  const report = await user.json('init', '--forge', 'gitea', '--approver', 'alice', '--push');
  expect(user.read('writepath.yaml')).toContain(`id: ${alice.id}`);
  await expect
    .poll(async () => (await gitea.api('owner', 'GET', '/repos/owner/fresh')).empty, { timeout: 30_000 })
    .toBe(false);

  Object.assign(user.env, keysOf(report), { WRITEPATH_FORGE_TOKEN: bot.token, GITEA_ADMIN_TOKEN: owner.token });
  const troubles = async () =>
    (await user.json('doctor')).findings.filter(({ status }) => status !== 'ok').map(({ check }) => check);
  expect(await troubles()).toEqual(['ledger-protection', 'branch-protection']);
  for (const command of commandsOf(report).filter((line) => line.startsWith('curl'))) {
    expect(await user.shell(command)).toMatchObject({ code: 0, stderr: '' });
  }
  expect(await troubles()).toEqual([]);

  expect(await user.writepath('propose')).toMatchObject({ code: 0 });
  expect(await gitea.api('alice', 'GET', '/repos/owner/fresh/pulls')).toMatchObject([{ user: { login: 'bot' } }]);
  user.env.WRITEPATH_FORGE_TOKEN = alice.token;
  expect(await troubles()).toEqual(['branch-protection']);
});
