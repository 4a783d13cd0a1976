import { readFileSync } from 'node:fs';

/** The lines of one top-level function. */
function only(file, name) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const first = lines.findIndex((line) => line.includes(`function ${name}(`));
  if (first < 0) throw new Error(`${file} has no function ${name}`);
  return `${file}:${first + 1}-${lines.indexOf('}', first) + 1}`;
}

export default {
  mutate: [
    // The gate
    'runner/stages/gate/*.ts',
    'runner/model/{policy,concern}.ts',
    only('runner/model/layout.ts', 'addsOnlyPlan'),
    // The claim
    'runner/stages/audit/recorder.ts',
    'runner/stages/apply/{index,execute,halves,withdrawal,recover}.ts',
    // The readback
    'runner/stages/verify.ts',
    'runner/stages/apply/{waves,lookout}.ts',
    only('runner/stages/apply/outcomes.ts', 'fateOf'),
    only('runner/model/record.ts', 'differingFields'),
  ],
  // Vitest loads every module again for each mutant. Mocha keeps them, so the same tests are bundled for it.
  testRunner: 'mocha',
  buildCommand:
    'esbuild test/stages/fast.test.ts --bundle --platform=node --format=esm --packages=external --log-level=error --alias:vitest=./test/mutation/vitest-on-mocha.mjs --outfile=fast.mjs',
  mochaOptions: { spec: ['fast.mjs'], require: ['./test/mutation/quick-nacl.mjs'] },
  plugins: ['@stryker-mutator/mocha-runner', './test/mutation/wording.mjs'],
  ignorers: ['wording'],
  ignorePatterns: ['/*', '!/runner', '!/adapters', '!/test', '!/package.json'],
  disableTypeChecks: false,
  concurrency: 1,
  timeoutMS: 5000,
  tempDirName: '.build/stryker',
  cleanTempDir: 'always',
  reporters: ['progress', 'json'],
  jsonReporter: { fileName: '.build/mutation.json' },
};
