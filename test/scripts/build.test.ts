import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { newcomer } from '../setup/newcomer.ts';

const built = dirname(process.env.WRITEPATH_TEST_BIN);

test('the bundle plans with no node_modules and no ajv, regular expressions included', () => {
  const user = newcomer();
  const copy = join(user.folder, 'bundle');
  cpSync(built, copy, { recursive: true });
  rmSync(join(copy, 'ajv.cjs'));
  user.write('specs/data/team.csv', readFileSync('specs/data/team.csv'));
  user.write(
    'specs/a.yaml',
    readFileSync('specs/starter.yaml', 'utf8').replace('from: team', 'from: team\n  where: row.handle.matches("^a")'),
  );
  const plan = execFileSync(process.execPath, [join(copy, 'writepath.mjs'), 'plan'], {
    cwd: user.root,
    env: user.env,
    encoding: 'utf8',
  });
  expect(plan).toContain('ada.md');
  expect(plan).not.toContain('bo.md');
});

test('every lazily loaded part of the bundle loads', () => {
  const script = `for (const file of fs.readdirSync('.')) if (/-.*mjs$|cjs$/.test(file)) await import('./' + file); console.log('loaded');`;
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: built, encoding: 'utf8' })).toBe(
    'loaded\n',
  );
});

test('the bundled libraries keep their licences', () => {
  expect(readFileSync(join(built, 'THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(/^yaml [\d.]+ \(ISC\)\n\nCopyright/m);
});
