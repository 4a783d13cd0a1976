import type { Connection } from '../../runner/model/adapter.ts';
import { isMap } from '../../runner/model/data.ts';
import { OutageError, type Party } from '../../runner/model/errors.ts';
import { MINUTE, SECOND } from '../../runner/model/time.ts';
import { basicHeader, type Identity } from './credentials.ts';
import { baseUrlOf, checkedAddress } from './endpoint.ts';
import { answerScope, isSuccess } from './reply.ts';
import { FORM, type Request } from './request.ts';
import type { Credential, EndpointConfig } from './schema.ts';
import type { Transport } from './transport.ts';

type Grant = NonNullable<Credential['oauth2']>;

/** Gets an access token when one is first needed, and the next one shortly before that expires. */
export function oauthIdentity(
  grant: Grant,
  { config, environment, clock }: Connection<EndpointConfig>,
  transport: Transport,
  party: Party,
): Identity {
  const address = grant.tokenUrl.startsWith('/') ? baseUrlOf(config, environment) + grant.tokenUrl : grant.tokenUrl;
  const url = checkedAddress('tokenUrl', address, config);
  const id = environment.setting(grant.clientId);
  const secret = grant.clientSecret && environment.secret(grant.clientSecret);
  let refreshToken = grant.refreshToken && environment.secret(grant.refreshToken);
  let current: Promise<Record<string, string>> | undefined;
  let renewAt = Infinity;

  function tokenRequest(): Request {
    const inHeader = grant.clientAuth === 'basic';
    const authorization = basicHeader(environment, encodeURIComponent(id), encodeURIComponent(secret ?? ''));
    const body = {
      grant_type: refreshToken ? 'refresh_token' : 'client_credentials',
      ...(refreshToken && { refresh_token: refreshToken }),
      ...(grant.scope && { scope: grant.scope }),
      ...(!inHeader && { client_id: id, ...(secret && { client_secret: secret }) }),
    };
    return { method: 'POST', url, headers: { 'content-type': FORM, ...(inHeader && { authorization }) }, body };
  }

  async function fetchToken(): Promise<Record<string, string>> {
    const refuse = (why: string) =>
      new OutageError(party, `${url.host} gave no access token: ${why}`, 'check the `oauth2` client and its secrets');
    const reply = await transport.exchange(tokenRequest(), { isWrite: true });
    if ('problem' in reply) throw refuse(reply.problem);
    const { body } = answerScope(reply);
    const { access_token: token, refresh_token: next, expires_in: seconds, error } = isMap(body) ? body : {};
    if (!isSuccess(reply) || typeof token !== 'string' || !/^[ -~]+$/.test(token)) {
      const code = typeof error === 'string' && /^[a-z_]{1,40}$/.test(error) ? ` (${error})` : '';
      throw refuse(`it answered ${reply.status}${code}`);
    }
    if (refreshToken && typeof next === 'string') refreshToken = environment.conceal(next);
    const lifetime = (Number(seconds) || Infinity) * SECOND;
    renewAt = clock.monotonic() + lifetime - Math.min(MINUTE, lifetime / 2);
    return { authorization: `Bearer ${environment.conceal(token)}` };
  }

  return {
    headers() {
      if (current && clock.monotonic() < renewAt) return current;
      renewAt = Infinity;
      current = fetchToken().catch((error: unknown) => {
        current = undefined;
        throw error;
      });
      return current;
    },
    renew() {
      current = undefined;
    },
  };
}
