import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Vitest's global set-up. Builds the command and puts its path in WRITEPATH_TEST_BIN; run it with `node`. */
export function setup() {
  // Inside the package, so that the bundle finds the specs and schemas that are shipped with it.
  mkdirSync(join(ROOT, '.build'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.build', 'test-'));
  const entry = join(folder, 'writepath.mjs');
  const build = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', folder], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  if (build.status !== 0) {
    // Only the tests that run the command should fail, and they should say why.
    const message = JSON.stringify(`the build failed:\n${build.stderr}`);
    writeFileSync(entry, `#!/usr/bin/env node\nconsole.error(${message});\nprocess.exit(70);\n`, { mode: 0o755 });
  }
  process.env.WRITEPATH_TEST_BIN = entry;
  return () => rmSync(folder, { recursive: true, force: true });
}
