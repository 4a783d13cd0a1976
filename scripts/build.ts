import { chmod, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build as bundle } from 'esbuild';
import { Libraries, lateBuiltins } from './build-libraries.ts';
import { licensesOf } from './build-licenses.ts';
import { compiledValidators, VALIDATORS } from './build-validators.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Bundled CommonJS libraries call `require` for Node's own modules. */
const BANNER =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** Bundles the command and every library into `outdir`, so that workflows need no registry. Gives the entry's path. */
export async function build(outdir: string): Promise<string> {
  const shared = {
    absWorkingDir: ROOT,
    outdir,
    bundle: true,
    platform: 'node',
    target: 'node20',
    metafile: true,
    logLevel: 'error',
  } as const;
  const libraries = new Libraries(['ajv', ...VALIDATORS]);
  const command = await bundle({
    ...shared,
    entryPoints: { writepath: 'runner/index.ts' },
    format: 'esm',
    outExtension: { '.js': '.mjs' },
    banner: { js: BANNER },
    plugins: [compiledValidators, libraries.leaveOut, lateBuiltins],
  });
  const later = await bundle({
    ...shared,
    entryPoints: libraries.entryPoints(),
    format: 'cjs',
    minify: true,
    plugins: [compiledValidators, libraries.gather],
    outExtension: { '.js': '.cjs' },
  });
  const inputs = Object.keys({ ...command.metafile.inputs, ...later.metafile.inputs });
  await writeFile(join(outdir, 'THIRD-PARTY-LICENSES.txt'), await licensesOf(ROOT, inputs));
  const entry = resolve(outdir, 'writepath.mjs');
  await chmod(entry, 0o755);
  return entry;
}

/** Replaces `dist/`. */
export async function buildAfresh(): Promise<string> {
  await rm(join(ROOT, 'dist'), { recursive: true, force: true });
  return build(join(ROOT, 'dist'));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await (process.argv[2] ? build(resolve(process.argv[2])) : buildAfresh());
}
