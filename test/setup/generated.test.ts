import { expect, test } from 'vitest';
import { readProject, staleWorkflows } from '../../runner/setup/generated.ts';
import { newcomer } from './newcomer.ts';

test("this repository's workflows are what `npx tsx runner workflows` writes", async () => {
  expect(await staleWorkflows(readProject(process.cwd()))).toEqual([]);
});

test('a changed schedule makes the plan workflow stale until it is generated again', async () => {
  const user = newcomer();
  await user.json('init');
  user.write('specs/starter.yaml', `${user.read('specs/starter.yaml')}schedule: "5 4 * * *"\n`);
  const stale = ['.github/workflows/writepath-plan.yml'];
  expect(await user.json('workflows', '--check')).toMatchObject({ code: 2, stale });
  expect(await user.json('workflows')).toMatchObject({ code: 0, written: stale });
  expect(await staleWorkflows(readProject(user.root))).toEqual([]);
});
