import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkFields } from '../../../adapters/files/fields.ts';
import { fold, forgeFileProblem, pathProblem, runnerFileProblem } from '../../../adapters/files/paths.ts';
import { specFor } from './support.ts';

test.each([
  ['', 'is empty'],
  ['/etc/motd', 'is absolute'],
  ['../a', 'leads upwards'],
  ['a/../b', 'leads upwards'],
  ['a/.\u200c./b', 'leads upwards'],
  ['./a', 'only a dot'],
  ['a//b', 'empty'],
  ['a/', 'empty'],
  ['a\\b', 'backslash'],
  ['a\nb', 'control character'],
  ['a\0', 'control character'],
  ['a\u202egpj.sh', 'control character'],
  ['\ud800', 'broken text'],
  ['é'.repeat(128), 'longer than 255 bytes'],
  [`${'a/'.repeat(512)}a`, 'longer than 1024 bytes'],
  ['.writepath-quarantine/a', 'reserved'],
  ...['.git', 'a/.git/config', '.GIT/x', '.g\u200cit/x', '.git. /x', 'GIT~1/x', '.git::$INDEX_ALLOCATION/x'].map(
    (path) => [path, "git's own files"],
  ),
])('refuses %j', (path, reason) => {
  expect(pathProblem(path)).toContain(reason);
});

test.each(['a b/ü.md', '.nojekyll', '.gitignore', 'a..b', '-rf', '__proto__', '10:30.txt', 'می\u200cخواهم', '"*"'])(
  'takes %j',
  (path) => {
    expect(pathProblem(path)).toBeUndefined();
  },
);

test('a path that passes is canonical and stays inside its folder', () => {
  const paths = fc.array(fc.constantFrom('/', '/', '.', '..', 'a', 'a', ' ', '\\', '\u200c'), { maxLength: 7 });
  const passed = fc
    .sample(paths, { seed: 1, numRuns: 3000 })
    .map((parts) => parts.join(''))
    .filter((path) => !pathProblem(path));
  expect(passed.length).toBeGreaterThan(300);
  expect(passed.filter((path) => posix.resolve('/top', path) !== `/top/${path}`)).toEqual([]);
});

test.each([
  ['README.md', 'readme.MD'],
  ['caf\u00e9', 'cafe\u0301'],
  ['straße', 'STRASSE'],
  ['ſpecs', 'specs'],
  ['\u212aey', 'key'],
])('%j and %j are one name on some file system', (a, b) => {
  expect(fold(a)).toBe(fold(b));
});

test.each(['.github/workflows/a.yml', '.Gitea/workflows/a.yml', 'docs/CODEOWNERS', '.gitmodules'])(
  '%s is protected in any repository',
  (path) => {
    expect(forgeFileProblem(path)).toContain('protected');
    expect(runnerFileProblem(path)).toContain('protected');
  },
);

test.each([
  'writepath.yaml',
  'Specs/a.yaml',
  'plans/a',
  'runner/index.ts',
  'runner.mjs',
  'adapters/index.ts',
  'dist/index.js',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  '.npmrc',
  'site/node_modules/yaml/index.js',
])("%s is protected only in the runner's repository", (path) => {
  expect(runnerFileProblem(path)).toContain('protected');
  expect(forgeFileProblem(path)).toBeUndefined();
});

test.each(['README.md', 'specs.md', 'runner.md', 'site/plans/a.md', 'site/.nojekyll'])(
  '%s is not protected',
  (path) => {
    expect(runnerFileProblem(path)).toBeUndefined();
  },
);

test.each([
  [{ key: ['content'] }, 'records.key'],
  [{ fields: { path: 'row.p' } }, 'records.fields'],
  [{ fields: { path: 'row.p', content: 'row.c', title: 'row.t' } }, 'records.fields.title'],
  [{ fields: { path: 'row.p', content: { value: 'row.c', type: 'json' } } }, 'records.fields.content.type'],
  [{ fields: { path: { value: 'row.p', encode: '"x"' }, content: 'row.c' } }, 'records.fields.path.encode'],
])('a spec with %j is a mistake at %s', (records, place) => {
  expect(checkFields(specFor({}, { records })).map(({ path }) => path.join('.'))).toEqual([place]);
});

test('a context field is no mistake', () => {
  const fields = { path: 'row.p', content: 'row.c', title: { value: 'row.t', context: true } };
  expect(checkFields(specFor({}, { records: { fields } }))).toEqual([]);
});
