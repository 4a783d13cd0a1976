import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RUNNER_ARCHIVE } from '../runner/render/workflows/steps.ts';
import { shipped } from '../runner/setup/shipped.ts';
import { tour } from './demo/tour.ts';
import { Sandbox } from './sandbox.ts';
import { inScratchFolder } from './scratch.ts';

/** Installs the package outside the checkout, as a user would, and runs the whole cycle on the current Node. */

function npm(cwd: string, ...words: string[]): string {
  // `npm run` leaves variables that would point the inner npm back at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  );
  return execFileSync('npm', words, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

async function install(folder: string, source: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'package.json'), '{ "private": true }');
  npm(folder, 'install', '--engine-strict', '--no-audit', '--no-fund', source);
  assert(!existsSync(join(folder, 'node_modules/tsx')), 'the installed command must not need tsx');
  return join(folder, 'node_modules/.bin/writepath');
}

/** The five commands of the set-up page, and the copy of the command that the workflows would run. */
async function fromEmptyRepository(bin: string, folder: string): Promise<void> {
  const sandbox = await Sandbox.create(folder);
  await sandbox.run(bin, 'init', '--push');
  await sandbox.loadKeys();
  await sandbox.run(bin, 'propose');
  await sandbox.run(bin, 'approve', await sandbox.waitingPlan(), '--yes');
  assert.match(await sandbox.run(bin, 'apply'), /verified/i);
  assert.match(await readFile(join(sandbox.repository, 'out/team/ada.md'), 'utf8'), /Ada Example/);
  await sandbox.run('tar', '-xzf', RUNNER_ARCHIVE, '-C', folder);
  await sandbox.run(process.execPath, join(folder, 'writepath/writepath.mjs'), 'doctor');
}

await inScratchFolder(async (scratch) => {
  const tarball = npm(shipped(), 'pack', '--silent', '--pack-destination', scratch).trim().split('\n').at(-1) ?? '';
  const sources = { 'npm pack': join(scratch, tarball), 'a git URL': `git+${pathToFileURL(shipped())}` };
  for (const [name, source] of Object.entries(sources)) {
    const folder = await mkdtemp(join(scratch, 'case-'));
    const bin = await install(join(folder, 'installed'), source);
    await fromEmptyRepository(bin, join(folder, 'starter'));
    await tour(bin, join(folder, 'crm'), () => {});
    console.log(`Installed from ${name}, the whole cycle runs on Node ${process.version}.`);
  }
});
