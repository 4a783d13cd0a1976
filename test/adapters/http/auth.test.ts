import { describe, expect, test } from 'vitest';
import { http } from '../../../adapters/http/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { CONTACTS, open, serve, write } from './support.ts';

const SECRETS = { KEY: 'key/0123+456', OTHER: 'other-secret' };
const [key, other] = [{ secret: 'KEY' }, { secret: 'OTHER' }];

async function target(credential, answer, config = {}) {
  const api = await serve(answer);
  const requests = { list: { get: '/things', paging: { type: 'link' } }, create: { post: '/things' } };
  const auth = { read: credential, write: credential };
  return { api, ...(await open({ baseUrl: api.url, auth, ...requests, ...config }, SECRETS)) };
}

test.each([
  [{ bearer: key }, 'authorization', 'Bearer key/0123+456'],
  [{ header: { name: 'X-Redmine-API-Key', value: key } }, 'x-redmine-api-key', 'key/0123+456'],
  [{ header: { name: 'Authorization', prefix: 'token', value: key } }, 'authorization', 'token key/0123+456'],
  [{ basic: { username: 'sync', password: key } }, 'authorization', `Basic ${btoa('sync:key/0123+456')}`],
  [{ basic: { username: key } }, 'authorization', `Basic ${btoa('key/0123+456:')}`],
])('signs in with %j, and hides an echo of it', async (credential, name, value) => {
  const echo = ({ headers }) => ({ status: 400, text: headers[name].replaceAll('/', '\\/') });
  const { api, send } = await target(credential, echo);
  const [{ reason }] = await send([write('create')]);
  expect(api.requests[0].headers[name]).toBe(value);
  expect(reason).toMatch(/answered 400: (\w+ )?\[secret\]$/);
});

describe('credentials stay with their origin', () => {
  test.each([
    ['a redirect', (url) => ({ status: 302, headers: { location: url } })],
    [
      'a next link',
      (url) => ({ body: [], headers: { link: `<${url}/?page=2>; rel="next", <${url}/?page=3>; rel="last"` } }),
    ],
  ])('through %s', async (_name, pointTo) => {
    const elsewhere = await serve(() => ({ body: [] }));
    const { ids, send } = await target({ bearer: key }, () => pointTo(elsewhere.url));
    await expect(ids()).rejects.toThrow('where credentials do not follow');
    await send([write('create')]);
    expect(elsewhere.requests).toEqual([]);
  });

  test('and follow a redirect within it', async () => {
    const moved = { status: 301, headers: { location: '/v2' } };
    const { ids } = await target({ bearer: key }, ({ path }) => (path === '/v2' ? { body: [{ id: 1 }] } : moved));
    expect(await ids()).toEqual(['1']);
  });
});

describe('the resolved target', () => {
  const resolve = (CRM_URL, config) =>
    http.resolve({ ...CONTACTS, ...config }, new Environment({ CRM_URL, TEAM: 'emea' }), 'write');

  test('names the address, the identity and the public values, and needs no secret', () => {
    expect(resolve('https://CRM.example.com:443/v1/', { vars: { team: { env: 'TEAM' } } })).toEqual({
      type: 'http',
      address: 'https://crm.example.com/v1',
      actsAs: 'the holder of CRM_WRITE_TOKEN',
      checksPermission: false,
      bound: { team: 'emea' },
    });
  });

  test.each(['http://crm.example.com', 'http://127.0.0.1.example.com'])('is not %s unless the spec says so', (url) => {
    expect(() => resolve(url)).toThrow('unencrypted');
    expect(resolve(url, { allowPlainHttp: true }).address).toBe(url);
  });

  test.each(['https://sync:hunter2@crm.example.com', 'https://crm.example.com?key=hunter2', 'hunter2'])(
    'refuses %s without repeating it',
    (url) => expect(() => resolve(url)).toThrow(/^`baseUrl` (?!.*hunter2)/),
  );
});

describe('OAuth 2', () => {
  const oauth2 = { tokenUrl: '/token', clientId: 'app', clientSecret: key, scope: 'a b' };

  async function issuing(grant, accepts = () => true) {
    let issued = 0;
    const opened = await target({ oauth2: grant }, ({ path, headers }) => {
      if (path !== '/token') return { status: accepts(headers.authorization) ? 200 : 401, body: [] };
      return { body: { access_token: `access-${++issued}`, refresh_token: `refresh-${issued}`, expires_in: 600 } };
    });
    const grants = () =>
      opened.api.requests
        .filter(({ path }) => path === '/token')
        .map(({ text }) => Object.fromEntries(new URLSearchParams(text)));
    return { ...opened, grants };
  }

  test('gets one token for many requests, and conceals it', async () => {
    const { api, environment, grants, send } = await issuing(oauth2);
    await send([write('create'), write('create'), write('create')]);
    expect(grants()).toEqual([
      { grant_type: 'client_credentials', scope: 'a b', client_id: 'app', client_secret: SECRETS.KEY },
    ]);
    expect(environment.redact(api.requests[3].headers.authorization)).toBe('Bearer [secret]');
  });

  test('renews before the token expires, with the newest refresh token', async () => {
    const { api, clock, environment, grants, ids } = await issuing({
      ...oauth2,
      refreshToken: other,
      clientAuth: 'basic',
    });
    await ids();
    await clock.sleep(590_000);
    await ids();
    expect(grants()).toEqual(
      [SECRETS.OTHER, 'refresh-1'].map((token) => ({
        grant_type: 'refresh_token',
        refresh_token: token,
        scope: 'a b',
      })),
    );
    expect(api.requests[0].headers.authorization).toBe(`Basic ${btoa('app:key%2F0123%2B456')}`);
    expect(environment.reveals('refresh-2')).toBe(true);
  });

  test('repeats a read whose token was revoked', async () => {
    const { ids } = await issuing(oauth2, (header) => header === 'Bearer access-2');
    expect(await ids()).toEqual([]);
  });

  test('sends no write without a token', async () => {
    const { api, send } = await target({ oauth2 }, () => ({ status: 400, body: { error: 'invalid_client' } }));
    expect(await send([write('create')])).toMatchObject([
      { status: 'failed', reason: expect.stringContaining('invalid_client') },
    ]);
    expect(api.lines()).toEqual(['POST /token']);
  });
});

describe('a permission check', () => {
  const permission = [
    { get: '/me', as: 'me' },
    { get: '/roles/{me.body.role}', success: 'ops.all(op, op in body.rights)', requires: 'the editor role' },
  ];
  async function verdict(role) {
    const answer = ({ path }) => (path === '/roles/3' ? role : { body: { role: 3 } });
    return (await target({ bearer: key }, answer, { permission })).writer.checkPermission([write('create')]);
  }

  test('grants', async () => expect(await verdict({ body: { rights: ['create'] } })).toEqual({ granted: true }));

  test.each([
    [{ body: { rights: [], api_key: 'private' } }, 'does not show that right'],
    [{ body: { api_key: 'private' } }, 'could not be evaluated'],
    [{ status: 403, text: 'private' }, 'answered 403'],
  ])('keeps only the verdict of %j', async (role, why) => {
    const reason = `the write identity needs the editor role (GET /roles/{me.body.role} ${why})`;
    expect(await verdict(role)).toEqual({ granted: false, reason });
  });

  test('is no refusal while the target is down', () =>
    expect(verdict({ status: 502 })).rejects.toThrow('answered 502'));
});
