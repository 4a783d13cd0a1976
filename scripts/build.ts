import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build as bundle, type Plugin } from 'esbuild';
import { licensesOf } from './build-licenses.ts';
import { compiledValidators, VALIDATORS } from './build-validators.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Bundled CommonJS libraries call `require` for Node's own modules. */
const BANNER =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** With code splitting, esbuild gives `await import()` of a CommonJS package a default export only. Node gives all. */
const namedExports: Plugin = {
  name: 'named-exports',
  setup(plugin) {
    plugin.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path, kind, importer }) => {
      if (kind !== 'dynamic-import' || importer.includes('node_modules')) return undefined;
      return { path: `${path}.mjs`, namespace: 'named-exports', pluginData: path };
    });
    plugin.onLoad({ filter: /./, namespace: 'named-exports' }, async ({ pluginData: name }) => {
      const names = Object.keys(await import(name)).filter((key) => /^(?!__esModule)[\w$]+$/.test(key));
      return { contents: `export { ${names.join(', ')} } from '${name}';`, resolveDir: ROOT };
    });
  },
};

/** Code that cannot await loads a library with `createRequire`. Each such library becomes a file of its own. */
function requiredLater(libraries: Set<string>): Plugin {
  const call = /(?<=createRequire\(import\.meta\.url\)\(')[\w-]+(?='\))/g;
  const fileOf = (name: string): string => {
    libraries.add(name);
    return `./${name}.cjs`;
  };
  return {
    name: 'required-later',
    setup(plugin) {
      plugin.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
        contents: (await readFile(path, 'utf8')).replace(call, fileOf),
        loader: 'ts',
      }));
    },
  };
}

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
  const libraries = new Set(['ajv', ...VALIDATORS]);
  const command = await bundle({
    ...shared,
    entryPoints: { writepath: 'runner/index.ts' },
    format: 'esm',
    splitting: true,
    outExtension: { '.js': '.mjs' },
    banner: { js: BANNER },
    plugins: [compiledValidators, requiredLater(libraries), namedExports],
  });
  const later = await bundle({
    ...shared,
    entryPoints: [...libraries].map((name) => ({ in: name, out: name })),
    format: 'cjs',
    minify: true,
    plugins: [compiledValidators],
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
