import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';

let description = null;
const options = { strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } };
const exact = new Ajv({ ...options, inlineRefs: false });
const coercing = new Ajv({ ...options, coerceTypes: true });
const operations = new Map();

/** The package's own entry point would load every edition, 300 MB in all. */
function published() {
  const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
  description ??= JSON.parse(readFileSync(file, 'utf8'));
  return description;
}

function resolve(node) {
  return node.$ref ? node.$ref.split('/').reduce((parent, key) => (key === '#' ? published() : parent[key]), {}) : node;
}

/** Registers each schema that this one refers to, and drops the `nullable` that Ajv refuses without a type. */
function usable(schema) {
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === 'example' || key === 'x-github-breaking-changes') return undefined;
    if (value?.nullable === true && !value.type)
      return { anyOf: [{ type: 'null' }, { ...value, nullable: undefined }] };
    if (key !== '$ref') return value;
    const name = value.split('/').at(-1);
    if (!exact.schemas[name]) exact.addSchema(usable(resolve({ $ref: value })), name);
    return name;
  });
}

function checker(ajv, what, schema) {
  let validate = null;
  return (value) => {
    validate ??= ajv.compile(usable(schema));
    if (!validate(value)) throw new Error(ajv.errorsText(validate.errors, { dataVar: what }));
    return value;
  };
}

/** Fills in what the schema requires and the double has no use for. A field that GitHub lacks is an error. */
function completed(node, value) {
  const schema = resolve(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  const [alternative] = schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];
  if (alternative) return completed(alternative, value);
  if (schema.type === 'array') return (value ?? []).map((item) => completed(schema.items, item));
  if (!schema.properties) {
    return value ?? schema.enum?.[0] ?? { string: '', integer: 0, number: 0, boolean: false, object: {} }[schema.type];
  }
  const fields = [...new Set([...(schema.required ?? []), ...Object.keys(value ?? {})])].map((name) => {
    if (!schema.properties[name]) throw new Error(`GitHub's ${schema.title} has no field ${name}`);
    return [name, completed(schema.properties[name], value?.[name])];
  });
  return Object.fromEntries(fields);
}

/** The checks for one route, such as `GET /repos/{owner}/{repo}`, from GitHub's published description. */
export function operation(route) {
  if (!operations.has(route)) operations.set(route, describe(route));
  return operations.get(route);
}

function describe(route) {
  const [method, path] = route.split(' ');
  const { parameters = [], requestBody, responses } = published().paths[path][method.toLowerCase()];
  const inQuery = parameters.map(resolve).filter((parameter) => parameter.in === 'query');
  const properties = Object.fromEntries(inQuery.map(({ name, schema }) => [name, resolve(schema)]));
  const body = requestBody?.content['application/json'].schema;
  const status = Object.keys(responses).find((code) => code.startsWith('2'));
  const answer = resolve(responses[status]).content?.['application/json'].schema ?? { type: 'null' };
  const checkAnswer = checker(exact, 'answer', answer);
  return {
    status: Number(status),
    query: checker(coercing, 'query', { type: 'object', properties, additionalProperties: false }),
    body: checker(exact, 'body', body ? { ...resolve(body), additionalProperties: false } : { type: 'null' }),
    answer: (value) => checkAnswer(completed(answer, value)),
  };
}
