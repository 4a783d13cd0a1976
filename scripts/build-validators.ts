import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'esbuild';
import { adapters } from '../adapters/index.ts';
import { sha256 } from '../runner/model/canonical.ts';
import { planSchema } from '../runner/model/plan.ts';
import { plannerEntrySchema } from '../runner/model/planner-entry.ts';
import { settingsSchema } from '../runner/model/settings.ts';
import { specSchema } from '../runner/model/spec.ts';
import { VALIDATOR_OPTIONS } from '../runner/model/validator.ts';
import { sources } from '../runner/stages/evidence/sources.ts';

const PARTS = [...Object.values(adapters), ...Object.values(sources)].map(({ schema }) => schema);

/**
 * The schemas that the runner checks its own files against. Each validator is a file, read only when it is used. Most
 * of its code builds errors, so a far smaller one that only says yes or no goes first. Under `not`, ajv builds none.
 */
const SCHEMAS = new Map<string, object>(
  [specSchema, settingsSchema, planSchema, plannerEntrySchema, ...PARTS].flatMap((schema) => {
    const name = `validator-${sha256(JSON.stringify(schema)).slice(0, 16)}`;
    return [
      [name, schema],
      [`${name}-verdict`, { not: { not: schema } }],
    ];
  }),
);

export const VALIDATORS: readonly string[] = [...SCHEMAS.keys()];

const REPLACEMENT = `
  import { createRequire } from 'node:module';
  import { sha256 } from './canonical.ts';
  export const VALIDATOR_OPTIONS = ${JSON.stringify(VALIDATOR_OPTIONS)};
  const built = ${JSON.stringify(VALIDATORS)};
  const validators = new WeakMap();
  function load(schema) {
    const read = createRequire(import.meta.url);
    const name = 'validator-' + sha256(JSON.stringify(schema)).slice(0, 16);
    if (!built.includes(name)) return new (read('./ajv.cjs').Ajv)(VALIDATOR_OPTIONS).compile(schema);
    const accepts = read('./' + name + '-verdict.cjs');
    return function validate(value) {
      validate.errors = null;
      if (accepts(value)) return true;
      const explain = read('./' + name + '.cjs');
      explain(value);
      validate.errors = explain.errors;
      return false;
    };
  }
  export function validatorFor(schema) {
    if (!validators.has(schema)) validators.set(schema, load(schema));
    return validators.get(schema);
  }`;

function standaloneCode(name: string): string {
  const ajv = new Ajv({ ...VALIDATOR_OPTIONS, code: { source: true } });
  return standalone.default(ajv, ajv.compile(SCHEMAS.get(name) as object));
}

/** Replaces `runner/model/validator.ts`, so that ajv is loaded only for a schema that the build has not seen. */
export const compiledValidators: Plugin = {
  name: 'compiled-validators',
  setup(plugin) {
    const resolveDir = plugin.initialOptions.absWorkingDir;
    plugin.onLoad({ filter: /runner[\\/]model[\\/]validator\.ts$/ }, () => ({ contents: REPLACEMENT, loader: 'js' }));
    plugin.onResolve({ filter: /^validator-[0-9a-f]+(-verdict)?$/ }, ({ path }) => ({ path, namespace: 'validator' }));
    plugin.onLoad({ filter: /./, namespace: 'validator' }, ({ path }) => ({
      contents: standaloneCode(path),
      resolveDir,
    }));
  },
};
