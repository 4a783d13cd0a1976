import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** Nearly every command needs these, so they go into the main file. */
const INLINED = new Set([
  ...['@marcbachmann/cel-js', 'commander', 'decimal.js', 'diff', 'ed2curve', 'json-canonicalize', 'lossless-json'],
  ...['p-limit', 'pg-connection-string', 'picocolors', 'tweetnacl', 'yaml'],
]);

const REQUIRED = /(?<=createRequire\(import\.meta\.url\)\(')[\w-]+(?='\))/g;

const packageOf = (path: string): string => /^(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? path;

/**
 * The other libraries. Each becomes a CommonJS file that is read when the first module that imports it runs. Node takes
 * far longer over the many small modules that esbuild's code splitting would make.
 */
export class Libraries {
  /** Code that cannot await loads these with `createRequire`. */
  readonly #required = new Set<string>();
  /** The imported paths of each package. They share a file, so that they share its classes. */
  readonly #imported = new Map<string, Set<string>>();

  constructor(required: readonly string[]) {
    for (const name of required) this.#required.add(name);
  }

  /** For the main file: notes each library, and puts a reference to its file in its place. */
  readonly leaveOut: Plugin = {
    name: 'leave-out-libraries',
    setup: (plugin) => {
      const fileOf = (name: string): string => {
        this.#required.add(name);
        return `./${name}.cjs`;
      };
      plugin.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
        contents: (await readFile(path, 'utf8')).replace(REQUIRED, fileOf),
        loader: 'ts',
      }));
      plugin.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path, importer }) =>
        INLINED.has(packageOf(path)) || importer.includes('node_modules') ? undefined : { path, namespace: 'library' },
      );
      plugin.onLoad({ filter: /./, namespace: 'library' }, async ({ path }) => {
        const file = `library-${packageOf(path).replace(/\W+/g, '-').replace(/^-/, '')}`;
        this.#imported.set(file, (this.#imported.get(file) ?? new Set<string>()).add(path));
        const names = Object.keys(await import(path)).filter((name) => /^(?!__esModule|default$)[\w$]+$/.test(name));
        const lines = [
          "import { createRequire } from 'node:module';",
          `const library = createRequire(import.meta.url)('./${file}.cjs')['${path}'];`,
          ...[...names, 'default'].map((name, at) => `const _${at} = library.${name}; export { _${at} as ${name} };`),
        ];
        return { contents: lines.join('\n') };
      });
    },
  };

  /** For the libraries' own files, once the main file is built. */
  entryPoints(): { in: string; out: string }[] {
    return [...this.#required, ...this.#imported.keys()].map((name) => ({ in: name, out: name }));
  }

  readonly gather: Plugin = {
    name: 'gather-libraries',
    setup: (plugin) => {
      // From an `.mjs` file, a CommonJS package's default export is what it is in Node.
      plugin.onResolve({ filter: /^library-/ }, ({ path, kind }) =>
        kind === 'entry-point' ? { path: `${path}.mjs`, namespace: 'library', pluginData: path } : undefined,
      );
      plugin.onLoad({ filter: /./, namespace: 'library' }, ({ pluginData: file }) => ({
        contents: [...(this.#imported.get(file) ?? [])]
          .sort()
          .map((path) => `export * as '${path}' from '${path}';`)
          .join('\n'),
        resolveDir: plugin.initialOptions.absWorkingDir,
      }));
    },
  };
}

/** An `import` of one of Node's own modules would be hoisted, and so loaded by every command. */
export const lateBuiltins: Plugin = {
  name: 'late-builtins',
  setup(plugin) {
    plugin.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'require-call' ? undefined : { path, namespace: 'builtin' },
    );
    plugin.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};
