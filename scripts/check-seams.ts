import { readFileSync } from 'node:fs';
import { filesUnder } from '../runner/setup/shipped.ts';

/** The import rules that a graph of files cannot show. */
const RULES = [
  {
    holds: (file: string) => !file.startsWith('runner/stages/apply/'),
    forbidden: /\.writer\s*\(/,
    message: "only runner/stages/apply may open an adapter's write half",
  },
  {
    holds: (file: string) => /^runner\/(model|render)\//.test(file),
    forbidden: /\bprocess\.\w|\bDate\.now\(|\bnew Date\(\)|\bperformance\.now\(|\bawait fetch\(|\bsetTimeout\(/,
    message: 'model/ and render/ may not touch the process, the clock or the network',
  },
];

/** Workflows hold scripts as text, which run elsewhere. */
const EXEMPT = /^runner\/render\/workflows\/(plan|select|steps)\.ts$/;

for (const folder of ['runner', 'adapters']) {
  for (const file of (await filesUnder(folder)).map((path) => `${folder}/${path}`)) {
    if (!file.endsWith('.ts') || EXEMPT.test(file)) continue;
    for (const [index, line] of readFileSync(file, 'utf8').split('\n').entries()) {
      for (const { message } of RULES.filter(({ holds, forbidden }) => holds(file) && forbidden.test(line))) {
        console.error(`${file}:${index + 1}: ${message}`);
        process.exitCode = 1;
      }
    }
  }
}
