import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import picocolors from 'picocolors';
import { expect, onTestFinished, test } from 'vitest';
import { validate } from '../../runner/commands/validate.ts';
import { findRoot, readSettings, readSpec, specFiles } from '../../runner/config/work-tree.ts';
import { Environment } from '../../runner/model/environment.ts';
import { mistakesOf, SPEC } from './sample.ts';

function tree(files) {
  const root = mkdtempSync(join(tmpdir(), 'work-tree-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [file, text] of Object.entries({ '.git': '', ...files })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return root;
}

const run = (cwd, names = []) =>
  validate({ cwd, environment: new Environment({}), colors: picocolors.createColors(false) }, names);
const CSV = 'email,name,seats,status\nada@example.com,Ada,3,active\n';

test('finds specs by name, by file and by folder', () => {
  const root = tree({
    'specs/b.yml': SPEC,
    'specs/a.yaml': SPEC,
    'specs/.#a.yaml': '',
    'specs/notes.md': '',
    'specs/examples/c/spec.yaml': SPEC,
  });
  expect(findRoot(join(root, 'specs/examples'))).toBe(root);
  expect(specFiles(root, [])).toEqual(['specs/a.yaml', 'specs/b.yml']);
  expect(specFiles(root, ['b', './specs/b.yml', join(root, 'specs/a.yaml'), 'specs/examples/c'])).toEqual([
    'specs/b.yml',
    'specs/a.yaml',
    'specs/examples/c/spec.yaml',
  ]);
  expect(readSpec(root, 'specs/examples/c/spec.yaml').name).toBe('c');
  expect(readSettings(root)).toBeUndefined();
});

test('refuses an unknown spec, one outside the repository, and two with one name', () => {
  const root = tree({ 'specs/crm.yaml': SPEC, 'specs/crm.yml': SPEC });
  const outside = join(tree({ 'x.yaml': SPEC }), 'x.yaml');
  expect(mistakesOf(() => specFiles(root, ['cmr'])).join()).toMatch(/no spec `cmr`; did you mean `crm`/);
  expect(() => specFiles(root, [outside])).toThrow('outside the repository');
  expect(() => specFiles(root, [])).toThrow('the same name');
});

test('validate passes without settings, and says so', async () => {
  const report = await run(tree({ 'specs/crm.yaml': SPEC, 'data/customers.csv': CSV }));
  expect(report).toMatchObject({ exit: 0, problems: [] });
  expect(report.text()).toMatch(/^writepath.yaml: there are no settings yet.*\nspecs\/crm.yaml: ok$/);
});

test('validate reports the settings and every spec together', async () => {
  const report = await run(
    tree({
      'writepath.yaml': 'version: 1\nforge: { type: git }\napprovers: []',
      'specs/a.yaml': SPEC.replace('within', 'withn'),
      'specs/b.yaml': SPEC.replace('row.name', 'row.nmae'),
      'data/customers.csv': CSV,
    }),
  );
  expect(report.exit).toBe(2);
  expect(report.problems).toMatchObject([
    { file: 'writepath.yaml', message: 'the file lacks `keys`' },
    { file: 'specs/a.yaml', line: 35 },
    {
      file: 'specs/b.yaml',
      line: 10,
      message: expect.stringContaining('no column `nmae`'),
      fix: 'did you mean `name`?',
    },
  ]);
});

test('validate checks the columns of JSON too, and accepts one that only some rows have', async () => {
  const spec = SPEC.replace('type: csv, path: data/customers.csv', 'type: json, path: rows.json');
  const { problems } = await run(
    tree({ 'specs/crm.yaml': spec, 'rows.json': '[{"email":"a","status":""},{"name":"b"}]' }),
  );
  expect(problems).toMatchObject([{ line: 11, message: expect.stringContaining('no column `seats`') }]);
});

test('validate says when it could not look at the evidence', async () => {
  const report = await run(tree({ 'specs/crm.yaml': SPEC }), ['crm']);
  expect(report.exit).toBe(0);
  expect(report.text()).toMatch(/ok, but its columns were not checked: data\/customers.csv/);
});
