import { expect, test } from 'vitest';
import { doctor } from '../../runner/commands/doctor.ts';
import { readSettings } from '../../runner/config/work-tree.ts';
import { renderWorkflows } from '../../runner/render/workflows/index.ts';
import { writeFiles } from '../../runner/setup/files.ts';
import { readProject } from '../../runner/setup/generated.ts';
import { onGitHub } from './github.ts';
import { commandsOf, crmSpec, runtimeOf, setUp } from './newcomer.ts';

async function problemsOf(user) {
  const { json } = await doctor(runtimeOf(user));
  return json.findings
    .filter(({ status }) => status === 'problem' || status === 'outage')
    .map(({ message }) => message);
}

test("doctor finds a new repository open, passes after init's gh commands, and finds each later slip", async () => {
  const { user, state, admin, gh, options } = await onGitHub();
  user.write('specs/crm.yaml', crmSpec());
  const report = await setUp(user, { ...options, push: true });
  await writeFiles(
    user.root,
    renderWorkflows({ ...readProject(user.root), source: 'archive' }).set('.github/writepath/runner.tgz', ''),
  );
  expect(readSettings(user.root).approvers).toEqual([{ login: 'alice', id: 101 }]);
  expect(user.read('.github/CODEOWNERS')).toContain('* @alice\n/plans/\n');
  expect(await problemsOf(user)).toEqual(
    expect.arrayContaining([
      'workflows may not open pull requests',
      'no ruleset keeps a ledger branch from being deleted',
      "no ruleset asks for a code owner's review on main",
      'there is no environment writepath-apply',
      'the apply job lacks CRM_WRITE_TOKEN',
    ]),
  );

  for (const command of commandsOf(report).filter((line) => /gh (api|secret|variable)/.test(line))) gh(command);
  expect(await problemsOf(user)).toEqual([]);

  state.isPrivate = false;
  state.accounts.alice.id = 999;
  admin.secrets.push('WRITEPATH_APPLY_KEY');
  admin.environments['writepath-plan'].secrets.push('CRM_WRITE_TOKEN');
  admin.environments['writepath-plan'].policy = { protected_branches: true, custom_branch_policies: false };
  admin.environments['writepath-apply'].branches.push('release/*');
  expect(await problemsOf(user)).toEqual([
    'the repository is public',
    expect.stringContaining('alice has the id 999, not 101'),
    'the environment writepath-plan is not limited to main by name',
    'release/* may use the environment writepath-apply',
    'every branch can read the secret WRITEPATH_APPLY_KEY',
    "the plan job's environment holds CRM_WRITE_TOKEN",
  ]);
});

test('an unknown login is refused, and a CODEOWNERS file that exists is left alone', async () => {
  const { user, options } = await onGitHub();
  await expect(setUp(user, { ...options, approver: ['nobody'] })).rejects.toThrow('knows no account nobody');
  expect(user.has('writepath.yaml')).toBe(false);
  user.write('CODEOWNERS', '/src/ @bob\n');
  await setUp(user, options);
  expect([user.read('CODEOWNERS'), user.has('.github/CODEOWNERS')]).toEqual(['/src/ @bob\n', false]);
});
