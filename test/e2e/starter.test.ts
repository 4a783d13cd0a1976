import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTree } from '../adapters/files/support.ts';
import { createWorld } from '../support/world.ts';

const shipped = (path) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8');

test('the starter spec plans with no keys, and its plan applies in another clone', async () => {
  const files = Object.fromEntries(['specs/starter.yaml', 'specs/data/team.csv'].map((path) => [path, shipped(path)]));
  const world = await createWorld({ files });
  const dryRun = await world.run(['plan'], { env: { WRITEPATH_PLAN_KEY: undefined, WRITEPATH_APPLY_KEY: undefined } });
  expect(dryRun).toMatchObject({ code: 0, stdout: expect.stringContaining('Designer, Malmö') });
  expect(world.git('status', '--porcelain')).toBe('');

  await world.approve((await world.propose()).plan);
  const cwd = world.clone({ shallow: true });
  expect((await world.apply({ cwd })).statuses).toEqual(['verified', 'verified', 'verified']);
  expect(readTree(join(cwd, 'out/team'))).toEqual({
    'ada.md': '# Ada Example\n\nEngineer, London\n',
    'bo.md': '# Bo Sample\n\nDesigner, Malmö\n',
    'chen.md': '# Chen Placeholder\n\nSupport, Taipei\n',
  });
  world.root = cwd;
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });
});
