import { type Data, isMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { compile, type Scope } from '../../runner/model/expression.ts';

type Template = (scope: Scope) => string;

const PLACEHOLDER = /\{([^{}]+)\}/;

/** Text and expressions in turn, starting and ending with text. */
function partsOf(template: string): string[] {
  return template.split(PLACEHOLDER);
}

export function expressionsIn(template: string): string[] {
  return partsOf(template).filter((_, index) => index % 2 === 1);
}

export function hasStrayBrace(template: string): boolean {
  return partsOf(template).some((part, index) => index % 2 === 0 && /[{}]/.test(part));
}

/** A single value as text, or undefined for null, a list or a map. */
export function scalarText(data: Data | undefined): string | undefined {
  if (data === null || data === undefined || Array.isArray(data) || isMap(data)) return undefined;
  if (data instanceof Date) return data.toISOString();
  return typeof data === 'string' ? data : stringifyJson(data);
}

/** An empty value is refused, since it turns one record's address or filter into the whole collection's. */
function compileTemplate(template: string, encode: (text: string) => string): Template {
  const parts = partsOf(template).map((part, index): Template => {
    if (index % 2 === 0) return () => part;
    const evaluate = compile(part);
    return (scope) => {
      const text = scalarText(evaluate(scope));
      if (text) return encode(text);
      throw new ValueError(`\`{${part}}\` is empty or not a single value`, 'give it text or a number');
    };
  });
  return (scope) => parts.map((part) => part(scope)).join('');
}

function escapeForUrl(text: string): string {
  if (/\p{Surrogate}/u.test(text)) throw new ValueError('a value in the URL is not valid Unicode', 'correct the value');
  return encodeURIComponent(text);
}

export function compilePath(template: string): Template {
  const fill = compileTemplate(template, escapeForUrl);
  return (scope) => {
    const path = fill(scope);
    // Clients and servers resolve these segments even when they are escaped, so they cannot be sent as text.
    if (!/^[^?]*\/(\.|%2e){1,2}(\/|\?|$)/i.test(path)) return path;
    throw new ValueError('`.` and `..` cannot be part of a path', 'address the record by another value');
  };
}

export function compileHeader(template: string): Template {
  return compileTemplate(template, (text) => {
    if (/^[ -~]*$/.test(text)) return text;
    throw new ValueError('a header can only hold printable ASCII', 'send the value in the body');
  });
}
