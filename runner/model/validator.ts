import { Ajv, type ValidateFunction } from 'ajv';
import type { Schema } from './schema.ts';

const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, validateSchema: false, meta: false });

/** The validator for one of the runner's own schemas. Ajv compiles each schema once. */
export function validatorFor<T>(schema: Schema): ValidateFunction<T> {
  return ajv.compile<T>(schema as object);
}
