import { Ajv, type Options, type ValidateFunction } from 'ajv';
import type { Schema } from './schema.ts';

export const VALIDATOR_OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  strict: false,
  validateSchema: false,
  meta: false,
};

const ajv = new Ajv(VALIDATOR_OPTIONS);

/**
 * The validator for one of the runner's own schemas. Ajv compiles each schema once. The build replaces this module
 * with validators that are compiled already.
 */
export function validatorFor<T>(schema: Schema): ValidateFunction<T> {
  return ajv.compile<T>(schema as object);
}
