import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'esbuild';
import { sha256 } from '../runner/model/canonical.ts';
import type { Schema } from '../runner/model/schema.ts';
import { VALIDATOR_OPTIONS } from '../runner/model/validator.ts';
import { ownSchemas } from './build-schemas.ts';

/** A function, so that Node parses a validator only when it is asked for. */
function factoryFor(schema: Schema): string {
  const ajv = new Ajv({ ...VALIDATOR_OPTIONS, code: { source: true } });
  return `(module) => { ${standalone.default(ajv, ajv.compile(schema as object))}; return module.exports; }`;
}

function validatorModule(schemas: readonly Schema[]): string {
  const factories = new Map(schemas.map((schema) => [sha256(JSON.stringify(schema)), factoryFor(schema)]));
  return `
    import { createRequire } from 'node:module';
    import { sha256 } from './canonical.ts';
    export const VALIDATOR_OPTIONS = ${JSON.stringify(VALIDATOR_OPTIONS)};
    const factories = { ${[...factories].map(([digest, code]) => `'${digest}': ${code}`).join(',\n')} };
    const validators = new WeakMap();
    function compile(schema) {
      const { Ajv } = createRequire(import.meta.url)('./ajv.cjs');
      return new Ajv(VALIDATOR_OPTIONS).compile(schema);
    }
    export function validatorFor(schema) {
      if (!validators.has(schema)) {
        validators.set(schema, factories[sha256(JSON.stringify(schema))]?.({}) ?? compile(schema));
      }
      return validators.get(schema);
    }`;
}

/** Replaces `runner/model/validator.ts`, so that ajv is loaded only for a schema that the build has not seen. */
export function compiledValidators(): Plugin {
  return {
    name: 'compiled-validators',
    setup(plugin) {
      plugin.onLoad({ filter: /runner[\\/]model[\\/]validator\.ts$/ }, () => ({
        contents: validatorModule(ownSchemas()),
        loader: 'js',
      }));
    },
  };
}
