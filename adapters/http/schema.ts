import {
  cel,
  choice,
  count,
  duration,
  flag,
  type Infer,
  listOf,
  mapOf,
  object,
  secretSchema,
  settingSchema,
  text,
} from '../../runner/model/schema.ts';
import { sourceProperties } from '../../runner/model/source.ts';

export const METHODS = ['get', 'post', 'put', 'patch', 'delete'] as const;

const path = (method: string) =>
  text(`Sends a ${method} to this path under \`baseUrl\`. \`{…}\` holds an expression, whose value is escaped.`);

const headers = mapOf('Request headers. `{…}` holds an expression.', { type: 'string' });

const credential = {
  ...object('One way to sign in.', {
    bearer: secretSchema,
    header: object(
      'A key in a header.',
      {
        name: text("The header's name."),
        prefix: { ...text('A word before the key, such as `token`.'), pattern: '^[ -~]+$' },
        value: secretSchema,
      },
      ['name', 'value'],
    ),
    basic: object(
      'HTTP basic authentication.',
      {
        username: { description: 'The user name.', anyOf: [...settingSchema.anyOf, secretSchema] },
        password: secretSchema,
      },
      ['username'],
    ),
    oauth2: object(
      'OAuth 2: the refresh token grant if `refreshToken` is given, else client credentials.',
      {
        tokenUrl: text('The token endpoint: a URL, or a path under `baseUrl`.'),
        clientId: settingSchema,
        clientSecret: secretSchema,
        refreshToken: secretSchema,
        scope: text('The scopes, separated by spaces.'),
        clientAuth: choice("Where the client's id and secret go. Default: `body`.", ['body', 'basic']),
      },
      ['tokenUrl', 'clientId'],
    ),
  }),
  minProperties: 1,
  maxProperties: 1,
} as const;

const endpoint = {
  type: { const: 'http', description: 'A JSON API.' },
  baseUrl: settingSchema,
  allowPlainHttp: flag('Permit `http://` to a host other than this machine. Credentials then travel unencrypted.'),
  vars: mapOf('Public values that expressions see as `vars.<name>`. They are bound into the plan.', settingSchema),
  headers,
  concurrency: { ...count('The most requests in flight. Default: 4.', 1), maximum: 100 },
  rate: object(
    'The most requests in a span of time. They are spaced evenly.',
    { requests: count('How many.', 1), per: duration('The span.') },
    ['requests', 'per'],
  ),
  timeout: duration('How long one request may take, with its answer. Default: `30s`.'),
} as const;

const paging = object(
  'How to get the pages after the first. Put the page size in the path or the body.',
  {
    type: choice('The kind. `none` declares that one answer holds everything.', [
      'link',
      'cursor',
      'page',
      'offset',
      'none',
    ]),
    next: cel('The next cursor, or for `link` the next URL in place of the `Link` header. Empty on the last page.'),
    param: text('The parameter that takes the cursor, page or offset. Default: the name of the kind.'),
    in: choice('Where that parameter goes. Default: `body` if the request has one, else `query`.', ['query', 'body']),
    start: count('The first page or offset. Default: page 1, offset 0.'),
    total: cel('How many records there are on all pages. Default: the `X-Total-Count` header, if there is one.'),
  },
  ['type'],
);

const request = {
  get: path('GET'),
  post: path('POST'),
  headers,
  body: cel('What is sent, as JSON.'),
  success: cel('What must hold besides a 2xx status. Sees `status`, `headers` and `body`.'),
} as const;

const query = {
  ...request,
  items: cel('The list of records in the answer. Default: `body`.'),
  item: cel('The one record in the answer, in place of `items`. Default for `read`: `body`.'),
  where: cel('Keeps only the records for which this holds. Sees `item` and what the request sees.'),
  paging,
} as const;

const batch = count('The most records in one request. Its expressions then see them as the list `batch`.', 1);
const lookup = { ...query, batch, missing: cel('The answer means "no such record". For `read`: 404 or 410.') } as const;
const as = { ...text('A name under which later requests see this answer.'), pattern: '^[A-Za-z_]\\w*$' } as const;

const step = object('One request of a write.', {
  ...request,
  put: path('PUT'),
  patch: path('PATCH'),
  delete: path('DELETE'),
  body: cel('What is sent, as JSON. Default: `changes`; `record` for a PUT that updates; nothing for a delete.'),
  omit: listOf('Dotted paths to leave out of the body, such as read-only fields.', { type: 'string' }),
  when: cel('Send this request only where this holds.'),
  as,
  id: cel("The new record's id in the answer. Default: as for a record from `read`."),
  reason: cel("Why the target said no. Default: the start of the answer's body."),
  conflict: cel('The answer means that the record has changed. Default: `status == 412`.'),
  idempotencyKey: text('The header in which the target honours an idempotency key. Allows sending again.'),
  batch,
});

const write = (description: string) =>
  ({ description, anyOf: [step, { ...listOf('Requests, in order.', step), minItems: 1 }] }) as const;

const probe = object('A request that changes nothing.', {
  ...request,
  as,
  requires: text('What the identity lacks if this check fails, for people.'),
});

export const targetSchema = object(
  'A JSON API over HTTP.',
  {
    ...endpoint,
    auth: object('The two identities.', { read: credential, write: credential }),
    actsAs: text("Whose account the write credential is, for reviewers. Default: the credential's name."),
    id: cel("A record's id. Sees `item`. Default: `item.id`."),
    deleted: cel('The record is only marked as deleted, and counts as absent. Sees `item`.'),
    list: object('Reads every record.', query),
    find: object(
      'Looks records up by key. Sees the key fields in `values`; for an append, all fields and `token`.',
      lookup,
    ),
    read: object('Reads a record by its id. Sees `id` and `values`.', lookup),
    create: write('Makes a record.'),
    update: write('Changes a record.'),
    delete: write('Removes a record.'),
    append: write('Adds something that has no state to compare, such as a comment.'),
    permission: { ...listOf('Asked with the write identity before any write. All must succeed.', probe), minItems: 1 },
  },
  ['type', 'baseUrl'],
);

export const sourceSchema = object(
  'A look-up in a JSON API.',
  {
    ...sourceProperties,
    ...endpoint,
    ...query,
    auth: credential,
    id: cel("A record's id, by which one that comes twice is noticed. Default: `item.id`, where there is one."),
  },
  ['type', 'baseUrl'],
);

export type HttpTarget = Infer<typeof targetSchema>;
export type HttpSource = Infer<typeof sourceSchema>;
export type Credential = Infer<typeof credential>;
export type Paging = Infer<typeof paging>;
export type StepConfig = Infer<typeof step>;
export type QueryConfig = NonNullable<HttpTarget['find']>;
export type EndpointConfig = Pick<HttpTarget, keyof typeof endpoint>;
export type RequestConfig = Pick<StepConfig, (typeof METHODS)[number] | 'headers' | 'body' | 'omit'>;
