import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Sample {
  seconds: number;
  /** The peak resident memory of the largest process. */
  mib: number;
  output: string;
}

/** Runs a program to its end under GNU time, and throws unless it succeeds. */
export async function timed(command: string[], cwd: string, env: object): Promise<Sample> {
  const report = join(tmpdir(), `writepath-bench-${process.pid}.time`);
  const startedAt = performance.now();
  const child = spawn('time', ['--format=%M %U %S', `--output=${report}`, ...command], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - startedAt) / 1000;
  if (code !== 0) throw new Error(`${command.join(' ')} exited with ${code}:\n${(output + errors).slice(-2000)}`);
  const [kib, user, system] = readFileSync(report, 'utf8').split(' ').map(Number);
  rmSync(report);
  const name = command.map((word) => word.split('/').at(-1)).join(' ');
  const figures = `${seconds.toFixed(2)} s, ${(user + system).toFixed(2)} s of CPU, ${Math.round(kib / 1024)} MiB`;
  console.error(`  ${name.slice(0, 60)}: ${figures}`);
  return { seconds, mib: kib / 1024, output };
}

/** Runs the contenders in turn, so that a busy moment hits them alike. Gives each one's median time and highest peak. */
export async function race(runs: number, ...contenders: (() => Promise<Sample>)[]): Promise<Sample[]> {
  const samples = contenders.map((): Sample[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, contender] of contenders.entries()) samples[index].push(await contender());
  }
  return samples.map((all) => ({
    ...all.toSorted((a, b) => a.seconds - b.seconds)[all.length >> 1],
    mib: Math.max(...all.map(({ mib }) => mib)),
  }));
}
