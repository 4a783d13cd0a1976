import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../runner/cli/commands.ts';
import { parseSpec } from '../runner/config/spec.ts';
import { REFUSALS } from '../runner/model/refusal.ts';
import { ADA, contactsWorld } from './support/contacts.ts';

const root = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const tracked = (...patterns) =>
  execFileSync('git', ['ls-files', '--', ...patterns], { cwd: root, encoding: 'utf8' })
    .trim()
    .split('\n');
const pages = tracked('*.md', ':!test');
const rowsOf = (page) =>
  read(page)
    .split('\n')
    .filter((line) => line.startsWith('| '))
    .map((line) => line.slice(2, -2).split(' | '));
const specsIn = (page) =>
  [...read(page).matchAll(/^```yaml\n(version: 1\n[\s\S]*?)^```/gm)]
    .map(([, text]) => text)
    .filter((text) => /^records:/m.test(text));

test('every command and option is documented, and nothing else is', () => {
  const rows = read('docs/commands.md')
    .split('\n## ')[0]
    .split('\n')
    .filter((line) => line.startsWith('| `'));
  const documented = rows
    .map((row) => row.split('|').map((cell) => cell.trim()))
    .map(([, usage, , options]) => [usage, options.match(/--[\w-]+/g) ?? []]);
  const actual = COMMANDS.map(({ usage, options = {} }) => [
    `\`${usage.replace('...', '…')}\``,
    Object.keys(options).map((flags) => /--[\w-]+/.exec(flags)[0]),
  ]);
  expect(documented).toEqual(actual);
});

test('every refusal code is documented, with its next step and whether it is final', () => {
  const documented = rowsOf('docs/refusals.md')
    .slice(2)
    .map(([code, final, , next]) => [code, final, next.toLowerCase()]);
  expect(documented).toEqual(
    Object.entries(REFUSALS).map(([code, { final, next }]) => [
      `\`${code}\``,
      final ? 'yes' : 'no',
      `${next.toLowerCase()}.`,
    ]),
  );
});

test('each guarantee names symbols and a test that exist', () => {
  const source = tracked('runner/*.ts').map(read).join('\n');
  const tests = tracked('test/*.ts').map(read).join('\n');
  const guarantees = rowsOf('docs/trust.md').filter((cells) => cells[2]?.startsWith('"'));
  expect(guarantees.length).toBeGreaterThan(11);
  const symbols = guarantees.flatMap(([, cell]) => cell.match(/\w+/g));
  expect(
    symbols.filter((name) => !new RegExp(`^export (async )?(const|function|class) ${name}\\b`, 'm').test(source)),
  ).toEqual([]);
  const titles = guarantees.map(([, , cell]) => cell.slice(1, -1));
  expect(titles.filter((title) => !tests.includes(`test('${title}'`) && !tests.includes(`test("${title}"`))).toEqual(
    [],
  );
});

test('every link between files leads somewhere', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, link]) => join(dirname(page), link)),
  );
  expect(links.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});

test('every whole spec in the docs is valid', () => {
  const specs = pages.flatMap(specsIn);
  expect(specs.length).toBeGreaterThan(1);
  for (const text of specs) expect(parseSpec('specs/sample.yaml', text).fields).not.toEqual([]);
});

test("the README's spec runs the whole cycle", async () => {
  const customers = 'email,name,seats\nada@example.com,Ada L.,10\nben@example.com,Ben,\n';
  const world = await contactsWorld({
    files: { 'specs/contacts.yaml': specsIn('README.md')[0], 'data/customers.csv': customers },
  });
  const { proposed, statuses } = await world.cycle();
  expect(proposed.plans.map(({ tier }) => tier)).toEqual(['notify', 'confirm']);
  expect(statuses).toEqual(['verified', 'verified']);
  expect(world.crm.contacts()).toMatchObject([
    { ...ADA, name: 'Ada L.' },
    { name: 'Ben', seats: null },
  ]);
});
