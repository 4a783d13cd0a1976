import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Environment } from '../../../../runner/model/environment.ts';
import { InputError } from '../../../../runner/model/errors.ts';
import { withDefaults } from '../../../../runner/model/spec-defaults.ts';
import { readSources } from '../../../../runner/stages/evidence/read-sources.ts';

export function scratch(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'writepath-evidence-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function git(folder, args, env = {}) {
  const identity = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, env: { ...process.env, ...env }, stdio: 'pipe' });
}

export function commitAt(folder, at, subject, committed = at) {
  git(folder, ['add', '.']);
  git(folder, ['commit', '--allow-empty', '-m', subject], { GIT_AUTHOR_DATE: at, GIT_COMMITTER_DATE: committed });
}

export function connect(root, evidence, { uses = ['row.email', 'row.first_name'], env = {}, window, ...top } = {}) {
  const fields = Object.fromEntries(uses.map((value, index) => [`f${index}`, value]));
  const records = { from: 'rows', key: ['f0'], fields };
  const document = { version: 1, timezone: 'Europe/Berlin', window: { back: 6 }, evidence, records, ...top };
  return {
    spec: withDefaults('sample', 'specs/sample.yaml', document),
    root,
    environment: new Environment(env),
    window: window ?? { from: '2026-03-23', to: '2026-03-31' },
    clock: { now: () => new Date('2026-03-31T12:00:00Z') },
    signal: new AbortController().signal,
  };
}

export async function readIn(root, config, { input, ...options } = {}) {
  return (await readSources(connect(root, { rows: config }, options), input)).readings.rows;
}

/** Reads `content` as a file of the source's type. */
export function read(type, content, config = {}, options = {}) {
  return readIn(scratch({ file: content }), { type, path: 'file', ...config }, options);
}

/** The mistakes of a read that must be refused, as `line: message (fix)`. */
export async function refusal(reading) {
  const outcome = await reading.catch((error) => error);
  if (!(outcome instanceof InputError)) throw new Error('the read was not refused as bad input', { cause: outcome });
  return outcome.mistakes.map(({ line, message, fix }) => `${line ?? '-'}: ${message} (${fix})`).join('\n');
}
