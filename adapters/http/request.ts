import { type Data, isMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { compile, type Scope, variablesIn } from '../../runner/model/expression.ts';
import type { OperationKind } from '../../runner/model/spec.ts';
import { omit } from './paths.ts';
import { type HttpTarget, METHODS, type RequestConfig, type StepConfig } from './schema.ts';
import { compileHeader, compilePath, expressionsIn, scalarText } from './template.ts';

export interface Request {
  method: string;
  url: URL;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: Data;
}

interface RequestTemplate {
  /** Names the request in messages, without any record's values. */
  label: string;
  /** Throws a `ValueError`. */
  fill(baseUrl: string, scope: Scope): Request;
}

export const FORM = 'application/x-www-form-urlencoded';

export function routesOf(config: RequestConfig): { method: (typeof METHODS)[number]; path: string }[] {
  return METHODS.flatMap((method) => (config[method] === undefined ? [] : [{ method, path: config[method] }]));
}

/** Whether the expressions that build a request, or the one other, use any of these names. */
export function mentions(config: RequestConfig, names: readonly string[], other?: string): boolean {
  const templates = [...routesOf(config).map(({ path }) => path), ...Object.values(config.headers ?? {})];
  const sources = [config.body ?? [], other ?? [], templates.flatMap(expressionsIn)].flat();
  return sources.some((source) => names.some((name) => variablesIn(source).has(name)));
}

function defaultBody(op: OperationKind, step: StepConfig): string | undefined {
  if (op === 'delete' || step.get !== undefined || step.delete !== undefined) return undefined;
  if (step.batch) return 'batch.map(write, write.changes)';
  return op === 'update' && step.put !== undefined ? 'record' : 'changes';
}

export function stepsOf(config: HttpTarget, op: OperationKind): StepConfig[] {
  return [config[op] ?? []].flat().map((step) => ({ ...step, body: step.body ?? defaultBody(op, step) }));
}

export function compileRequest(config: RequestConfig, shared: RequestConfig['headers']): RequestTemplate {
  const [route] = routesOf(config);
  if (!route) throw new Error('a request without a method passed the check');
  const method = route.method.toUpperCase();
  const path = compilePath(route.path);
  const body = config.body === undefined ? undefined : compile(config.body);
  const headers = Object.entries({ ...shared, ...config.headers }).map(
    ([name, value]) => [name.toLowerCase(), compileHeader(value)] as const,
  );
  return {
    label: `${method} ${route.path.replace(/\?(?![^{]*\}).*/, '')}`,
    fill(baseUrl, scope) {
      const request: Request = {
        method,
        url: new URL(baseUrl + path(scope)),
        headers: Object.fromEntries(headers.map(([name, value]) => [name, value(scope)])),
      };
      const data = body?.(scope);
      if (data === undefined) return request;
      const sent = omit(data, config.omit ?? []);
      return { ...request, body: isForm(request) ? Object.fromEntries(formFields(sent)) : sent };
    },
  };
}

function isForm({ headers }: Request): boolean {
  return headers['content-type']?.startsWith(FORM) ?? false;
}

function formFields(body: Data): [string, string][] {
  const refuse = (): never => {
    throw new ValueError('a form takes a map of single values', 'flatten `body`, or send JSON');
  };
  const fields = Object.entries(isMap(body) ? body : refuse());
  return fields.map(([name, value]) => [name, value === null ? '' : (scalarText(value) ?? refuse())]);
}

/** JSON, unless the request's own content type asks for a form. */
export function encodeBody(request: Request): string | undefined {
  if (request.body === undefined) return undefined;
  return isForm(request) ? new URLSearchParams(formFields(request.body)).toString() : stringifyJson(request.body);
}
