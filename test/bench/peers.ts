import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../support/git.ts';
import { type Sample, timed } from './measure.ts';
import { checked, type Workload } from './workload.ts';

/** Kept between runs. Nothing in here is a dependency of writepath. */
const PEERS = fileURLToPath(new URL('../../.tools/peers', import.meta.url));

/** The path of a peer's file, after the command has installed it. */
export function installed(file: string, [program, ...args]: string[]): string {
  const path = join(PEERS, file);
  mkdirSync(PEERS, { recursive: true });
  if (!existsSync(path)) execFileSync(program, args, { cwd: PEERS, stdio: ['ignore', 2, 2] });
  return path;
}

export async function inFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = scratchFolder();
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const script = (name: string) => fileURLToPath(new URL(`bare/${name}`, import.meta.url));

function besideRows(workload: Workload, job: 'plan' | 'apply', args: string[]): Promise<Sample> {
  return inFolder((folder) => {
    writeFileSync(join(folder, 'rows.json'), JSON.stringify(workload.wanted));
    return checked(workload, job, () => timed([process.execPath, ...args], folder, workload.env));
  });
}

export async function bare(workload: Workload, name: string, job: 'plan' | 'apply'): Promise<Sample> {
  const sample = await besideRows(workload, job, [script(`${name}.mjs`), job]);
  assert.equal(sample.output, `${workload.size / 10} to update\n`);
  return sample;
}

export async function labelSyncPlan(workload: Workload): Promise<Sample> {
  const install = ['npm', 'install', '--prefix', 'labels', '--ignore-scripts', 'github-label-sync@3.0.0'];
  const program = installed('labels/node_modules/github-label-sync/bin/github-label-sync.js', install);
  const options = [
    '--endpoint',
    '127.0.0.1',
    '--access-token',
    'sample',
    '--labels',
    'rows.json',
    '--dry-run',
    'acme/ops',
  ];
  const sample = await besideRows(workload, 'plan', ['--require', script('loopback.cjs'), program, ...options]);
  assert.equal(sample.output.match(/Changed:/g)?.length, workload.size / 10);
  return sample;
}
