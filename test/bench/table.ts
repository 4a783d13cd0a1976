import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import type { Sample } from './measure.ts';

export interface Row {
  work: string;
  ours: string;
  against: string;
  ratio: string;
  target: string;
  met: boolean;
}

export const count = (number: number) => number.toLocaleString('en');
const shown = ({ seconds, mib }: Sample) => `${seconds.toFixed(2)} s, ${count(Math.round(mib))} MiB`;

function compared(work: string, ours: Sample, name: string, theirs: Sample) {
  return { work, ours: shown(ours), against: `${name}: ${shown(theirs)}` };
}

export function asFastAs(work: string, ours: Sample, name: string, theirs: Sample, least: number): Row {
  const ratio = theirs.seconds / ours.seconds;
  const verdict = { ratio: `${ratio.toFixed(2)}x as fast`, target: `at least ${least}x`, met: ratio >= least };
  return { ...compared(work, ours, name, theirs), ...verdict };
}

export function within(work: string, ours: Sample, name: string, theirs: Sample, most: number): Row {
  const ratio = ours.seconds / theirs.seconds;
  const verdict = { ratio: `${ratio.toFixed(2)}x the time`, target: `at most ${most}x`, met: ratio <= most };
  return { ...compared(work, ours, name, theirs), ...verdict };
}

export function memoryWithin(work: string, ours: Sample, name: string, theirs: Sample, most: number): Row {
  const ratio = ours.mib / theirs.mib;
  const verdict = { ratio: `${ratio.toFixed(3)}x the memory`, target: `at most ${most}x`, met: ratio <= most };
  return { ...compared(work, ours, name, theirs), ...verdict };
}

export function atMost(work: string, found: number, most: number, unit: string): Row {
  return { work, ours: `${found} ${unit}`, against: '', ratio: '', target: `at most ${most}`, met: found <= most };
}

export function tableOf(rows: Row[]): string {
  const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim().replace(' version', '');
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`;
  const cells = rows.map(({ work, ours, against, ratio, target, met }) => [
    ...[work, ours, against, ratio, target],
    met ? 'yes' : '**no**',
  ]);
  const lines = [['Work', 'writepath', 'Beside', 'Ratio', 'Target', 'Met'], Array(6).fill('---'), ...cells];
  const table = lines.map((line) => `| ${line.join(' | ')} |`).join('\n');
  return `Measured on ${machine}, with Node ${process.versions.node} and ${git}.\n\n${table}\n`;
}
