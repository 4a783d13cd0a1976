import type { SpecMistake } from '../../runner/model/errors.ts';
import { checkExpression, membersOf } from '../../runner/model/expression.ts';
import { routesOf } from './request.ts';
import type { QueryConfig, RequestConfig } from './schema.ts';
import { expressionsIn, hasStrayBrace } from './template.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS = /^(host|content-length|transfer-encoding|connection|accept-encoding)$/i;
const CREDENTIAL_HEADERS = /^(authorization|cookie)$|api-?(key|token)$/i;

export const ANSWER_NAMES = ['status', 'headers', 'body'];

/** A place in the spec, with the names that expressions see there. Mistakes from all places gather in one list. */
export class Place {
  constructor(
    readonly mistakes: SpecMistake[],
    readonly path: SpecMistake['path'],
    readonly names: readonly string[],
    /** The keys of those names whose keys the spec fixes. */
    readonly members: Readonly<Record<string, readonly string[]>>,
  ) {}

  at(...keys: SpecMistake['path']): Place {
    return new Place(this.mistakes, [...this.path, ...keys], this.names, this.members);
  }

  seeing(names: readonly string[]): Place {
    return new Place(this.mistakes, this.path, [...new Set([...this.names, ...names])], this.members);
  }

  having(members: Place['members']): Place {
    return new Place(this.mistakes, this.path, this.names, { ...this.members, ...members });
  }

  report(message: string, fix: string): void {
    this.mistakes.push({ path: this.path, message, fix });
  }

  expression(source: string | undefined): void {
    if (source === undefined) return;
    const fault = checkExpression(source, this.names);
    if (fault) this.report(fault.message, fault.fix);
    for (const [name, known] of Object.entries(this.members)) {
      const stranger = [...membersOf(source, name, 'all')].find((member) => !known.includes(member));
      if (stranger) this.report(`\`${name}\` has no \`${stranger}\``, `it has ${known.join(', ') || 'nothing here'}`);
    }
  }

  expressions<Key extends string>(config: { [K in Key]?: string }, keys: readonly Key[]): void {
    for (const key of keys) this.at(key).expression(config[key]);
  }

  template(template: string): void {
    if (hasStrayBrace(template))
      this.report('a brace has no partner', 'write `{expression}`, or %7B and %7D in a path');
    for (const source of expressionsIn(template)) this.expression(source);
  }
}

export function checkHeaderName(place: Place, name: string | undefined): void {
  if (name === undefined || (HEADER_NAME.test(name) && !OWN_HEADERS.test(name))) return;
  place.report(`\`${name}\` cannot be set as a header`, "use a name from the API's documentation");
}

export function checkHeaders(place: Place, headers: RequestConfig['headers'] = {}): void {
  for (const [name, value] of Object.entries(headers)) {
    const here = place.at('headers', name);
    checkHeaderName(here, name);
    here.template(value);
    if (/[^ -~]/.test(value)) here.report('a header can only hold printable ASCII', 'remove the other characters');
    if (CREDENTIAL_HEADERS.test(name)) here.report('a credential would stay in git for ever', 'move it to `auth`');
  }
}

export function checkRequest(place: Place, config: RequestConfig): void {
  const routes = routesOf(config);
  if (routes.length !== 1) place.report('a request needs exactly one method', 'write it like `get: /contacts`');
  for (const { method, path } of routes) {
    const here = place.at(method);
    here.template(path);
    if (!path.startsWith('/')) here.report('a path must start with `/`', 'write only what follows `baseUrl`');
    if (path.includes('#')) here.report('nothing after `#` would be sent', 'write it as %23');
  }
  if (config.get !== undefined && config.body !== undefined) place.at('body').report('a GET has no body', 'use `post`');
  checkHeaders(place, config.headers);
  place.at('body').expression(config.body);
}

export function checkQuery(place: Place, config: QueryConfig): void {
  const { paging } = config;
  checkRequest(place, config);
  const answer = place.seeing(ANSWER_NAMES);
  answer.expressions(config, ['items', 'item', 'success', 'missing']);
  place.seeing(['item']).expressions(config, ['where']);
  if (config.items?.includes('.filter(')) {
    place.at('items').report('a filtered page could pass for the last one', 'move the condition to `where`');
  }
  if (config.item !== undefined && (config.items ?? paging ?? config.batch) !== undefined) {
    place.at('item').report('`item` is one record, so it excludes `items`, `paging` and `batch`', 'use `items`');
  }
  if (!paging) return;
  const here = answer.at('paging');
  here.expressions(paging, ['next', 'total']);
  if (paging.type === 'cursor' && paging.next === undefined) {
    here.report('cursor paging needs `next`', 'say where the answer has the cursor, as in `next: body.?next_cursor`');
  }
  if (paging.in === 'body' && config.get !== undefined) here.at('in').report('a GET has no body', 'use `post`');
  const unused = { link: ['param', 'in', 'start'], cursor: ['start'], page: ['next'], offset: ['next'] };
  for (const key of paging.type === 'none' ? ['next', 'param', 'in', 'start'] : unused[paging.type]) {
    if (key in paging) here.at(key).report(`\`${key}\` has no meaning for \`type: ${paging.type}\``, 'remove it');
  }
}
