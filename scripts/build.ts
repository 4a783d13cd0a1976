import { chmod, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build as bundle, type Plugin } from 'esbuild';
import { licensesOf } from './build-licenses.ts';
import { compiledValidators } from './build-validators.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Large, and each needed by one adapter or command only, so bundling them would not shorten any start-up. */
const EXTERNAL = ['@modelcontextprotocol/sdk', 'imapflow', 'nodemailer', 'pg'];

/** Bundled CommonJS libraries call `require` for Node's own modules. */
const BANNER =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** With code splitting, esbuild gives `await import()` of a CommonJS package a default export only. Node gives all. */
const namedExports: Plugin = {
  name: 'named-exports',
  setup(plugin) {
    plugin.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path, kind, importer }) => {
      const external = EXTERNAL.some((name) => `${path}/`.startsWith(`${name}/`));
      if (kind !== 'dynamic-import' || external || importer.includes('node_modules')) return undefined;
      return { path: `${path}.mjs`, namespace: 'named-exports', pluginData: path };
    });
    plugin.onLoad({ filter: /./, namespace: 'named-exports' }, async ({ pluginData: name }) => {
      const names = Object.keys(await import(name)).filter((key) => /^(?!__esModule)[\w$]+$/.test(key));
      return { contents: `export { ${names.join(', ')} } from '${name}';`, resolveDir: ROOT };
    });
  },
};

/** Bundles the command into `outdir`, which must lie inside the package, and gives the entry file's path. */
export async function build(outdir: string): Promise<string> {
  const { metafile } = await bundle({
    absWorkingDir: ROOT,
    entryPoints: { writepath: 'runner/index.ts' },
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: EXTERNAL,
    banner: { js: BANNER },
    plugins: [compiledValidators(), namedExports],
    metafile: true,
    logLevel: 'error',
  });
  await writeFile(join(outdir, 'THIRD-PARTY-LICENSES.txt'), await licensesOf(ROOT, Object.keys(metafile.inputs)));
  const entry = resolve(outdir, 'writepath.js');
  await chmod(entry, 0o755);
  return entry;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const dist = join(ROOT, 'dist');
  const outdir = process.argv[2] ?? dist;
  if (outdir === dist) await rm(dist, { recursive: true, force: true });
  await build(outdir);
}
