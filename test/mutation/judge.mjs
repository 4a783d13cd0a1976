import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

/** Prints Stryker's figures. Fails on a survivor without a reason, and on a reason without a survivor. */

const { files } = JSON.parse(readFileSync('.build/mutation.json', 'utf8'));
const reasons = parse(readFileSync('test/mutation/survivors.yaml', 'utf8')) ?? {};
const excused = Object.entries(reasons).flatMap(([file, groups]) =>
  groups.flatMap(({ mutants }) => mutants.map((mutant) => `${file}: ${mutant}`)),
);

const brief = (code) => code.replace(/\s+/g, ' ').replace(/^(.{60}).+/, '$1…');

function originalOf(source, { start, end }) {
  const lines = source.split('\n').slice(start.line - 1, end.line);
  lines.push(lines.pop().slice(0, end.column - 1));
  return lines.join('\n').slice(start.column - 1);
}

const counts = {};
const faults = [];
for (const [file, { source, mutants }] of Object.entries(files)) {
  for (const { status, location, replacement } of mutants) {
    counts[status] = (counts[status] ?? 0) + 1;
    if (status !== 'Survived' && status !== 'NoCoverage') continue;
    const mutant = `${brief(originalOf(source, location))} -> ${brief(replacement)}`;
    const index = excused.indexOf(`${file}: ${mutant}`);
    if (index >= 0) excused.splice(index, 1);
    else faults.push(`survives at ${file}:${location.start.line}: ${mutant}`);
  }
}
faults.push(...excused.map((mutant) => `no longer survives: ${mutant}`));

console.log([...faults, ...Object.entries(counts).map(([status, count]) => `${status}: ${count}`)].join('\n'));
process.exitCode = faults.length > 0 ? 1 : 0;
