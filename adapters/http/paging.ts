import type { Data, DataMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { compile, type Scope } from '../../runner/model/expression.ts';
import { overlay } from './paths.ts';
import { linkOf } from './reply.ts';
import type { Request } from './request.ts';
import type { Paging } from './schema.ts';
import { refuseMore, refuseShortfall } from './signs.ts';
import { scalarText } from './template.ts';
import type { Reply } from './transport.ts';

export interface Page {
  request: Request;
  reply: Reply;
  /** The request's names, with `status`, `headers` and `body`. */
  scope: Scope & { body: Data };
  items: Data[];
  total: number | undefined;
}

/** How far a read has come, with the page at hand. */
export interface Progress {
  pages: number;
  items: number;
}

export interface Pager {
  first(request: Request): Request;
  /** Undefined after the last page. Throws a `ValueError`. */
  next(page: Page, progress: Progress): Request | undefined;
  /** The pages that the first one announces. It is a guess, good for fetching ahead: only `next` decides. */
  forecast?(first: Page): { pages: number; request(index: number): Request } | undefined;
}

const DECLARE = 'declare `paging` to match the API, or filter a list that the API caps';
/** An optional path that is misspelt is absent on every page. */
const CORRECT_NEXT = 'correct `paging.next`, or filter a list that the API caps; `.orValue("")` ends the read anyway';

function withQuery(request: Request, name: string, value: string): Request {
  const url = new URL(request.url);
  const pair = `${encodeURIComponent(name)}=${encodeURIComponent(value)}`;
  // Edited as text: `searchParams` would spell the other parameters anew, and a guessed link must match the real one.
  const pairs = url.search ? url.search.slice(1).split('&') : [];
  const index = pairs.findIndex((other) => new URLSearchParams(other).has(name));
  url.search = (index < 0 ? [...pairs, pair] : pairs.with(index, pair)).join('&');
  return { ...request, url };
}

function withParam(paging: Paging, request: Request, value: Data): Request {
  const name = paging.param ?? paging.type;
  const place = paging.in ?? (request.body === undefined ? 'query' : 'body');
  if (place === 'query') return withQuery(request, name, scalarText(value) ?? '');
  return { ...request, body: overlay(request.body ?? {}, { [name]: value } satisfies DataMap) };
}

function linkPager(paging: Paging): Pager {
  const inBody = paging.next === undefined ? undefined : compile(paging.next);
  const follow = ({ request }: Page, link: string): Request => {
    if (URL.canParse(link, request.url.href)) return { ...request, url: new URL(link, request.url) };
    throw new ValueError('the link to the next page is not a URL', 'check `paging`');
  };
  return {
    first: (request) => request,
    next(page, progress) {
      const found = inBody ? inBody(page.scope) : linkOf(page.reply, 'next');
      if (found === undefined) return refuseMore(page, progress, inBody ? CORRECT_NEXT : DECLARE);
      if (found === null || found === '' || found === false) return undefined;
      if (typeof found === 'string') return follow(page, found);
      throw new ValueError('the link to the next page is not text', 'correct `paging.next`');
    },
    forecast(first) {
      const [next, last] = ['next', 'last'].map((relation) => linkOf(first.reply, relation));
      if (inBody || !next || !last) return undefined;
      const second = follow(first, next);
      const [name] =
        [...second.url.searchParams].find(([key, value]) => /^_?page(\[number\])?$/i.test(key) && value === '2') ?? [];
      const pages = Number(name && follow(first, last).url.searchParams.get(name));
      return name && pages ? { pages, request: (index) => withQuery(second, name, String(index + 1)) } : undefined;
    },
  };
}

function cursorPager(paging: Paging): Pager {
  const cursorOf = compile(paging.next ?? 'null');
  return {
    first: (request) => request,
    next(page, progress) {
      const cursor = cursorOf(page.scope);
      if (cursor === undefined) return refuseMore(page, progress, CORRECT_NEXT);
      if (cursor === null || cursor === '') return undefined;
      if (typeof cursor !== 'boolean' && scalarText(cursor)) return withParam(paging, page.request, cursor);
      throw new ValueError('the next cursor is neither text nor a number', 'correct `paging.next`');
    },
  };
}

/** A short page ends nothing, since servers cap the page size silently. Only the total or an empty page does. */
function countingPager(paging: Paging): Pager {
  const byPage = paging.type === 'page';
  const start = paging.start ?? (byPage ? 1 : 0);
  const after = (request: Request, { pages, items }: Progress): Request =>
    withParam(paging, request, BigInt(start + (byPage ? pages : items)));
  return {
    first: (request) => after(request, { pages: 0, items: 0 }),
    next(page, progress) {
      const { request, items, total } = page;
      if (items.length === 0) return total === undefined ? refuseShortfall(page, progress) : undefined;
      return progress.items >= (total ?? Infinity) ? undefined : after(request, progress);
    },
    forecast({ request, items: { length }, total }) {
      if (!total || length === 0) return undefined;
      return { pages: Math.ceil(total / length), request: (pages) => after(request, { pages, items: pages * length }) };
    },
  };
}

const undeclared: Pager = {
  first: (request) => request,
  next: (page, progress) => refuseMore(page, progress, DECLARE),
};

export function pagerFor(paging: Paging | undefined): Pager {
  switch (paging?.type) {
    case undefined:
      return undeclared;
    case 'none':
      return { first: (request) => request, next: () => undefined };
    case 'link':
      return linkPager(paging);
    case 'cursor':
      return cursorPager(paging);
    case 'page':
    case 'offset':
      return countingPager(paging);
  }
}
