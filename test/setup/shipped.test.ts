import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pack } from '../../runner/setup/shipped.ts';
import { scratchFolder } from '../support/git.ts';

test('the archive has the same bytes under any umask', async () => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'writepath.mjs');
  writeFileSync(file, 'export {};\n');
  const packedWith = (mode) => {
    chmodSync(file, mode);
    return pack(folder);
  };
  const usual = await packedWith(0o755);
  expect(usual.toString()).toContain('export {};');
  for (const mode of [0o700, 0o640]) expect((await packedWith(mode)).equals(usual)).toBe(true);
});
