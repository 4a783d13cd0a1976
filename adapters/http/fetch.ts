import type { OutageError } from '../../runner/model/errors.ts';
import type { Client } from './client.ts';
import { isThrottled } from './pace.ts';
import type { Request } from './request.ts';
import type { Reply } from './transport.ts';

const MOST_REDIRECTS = 5;
const CERTIFICATE_FIX = "check the server's certificate; for a private authority, set NODE_EXTRA_CA_CERTS";

/** Sends a request that changes nothing, and follows redirects within the API's origin. Any status is an answer. */
export async function fetchReply(
  client: Client,
  label: string,
  first: Request,
  mayStart?: () => boolean,
): Promise<Reply> {
  let request = first;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const { result } = await client.send(request, { kind: 'read', mayStart });
    if (!result) throw client.outage(`${label} was given up, since the run is ending`, 'run it again');
    if ('problem' in result) {
      const fix = result.problem.includes('CERT') ? CERTIFICATE_FIX : undefined;
      throw client.outage(`${label} at ${request.url.host}: ${result.problem}`, fix);
    }
    const { location } = result.headers;
    const redirects = request.method === 'GET' ? [301, 302, 303, 307, 308] : [307, 308];
    if (!location || !redirects.includes(result.status) || !URL.canParse(location, request.url.href)) return result;
    request = { ...request, url: new URL(location, request.url) };
  }
  throw client.outage(`${label} was redirected more than ${MOST_REDIRECTS} times`, 'check `baseUrl` and the path');
}

export function refusedRead(client: Client, label: string, reply: Reply): OutageError {
  const message = `${label} answered ${reply.status}${client.quote(reply.bytes.toString())}`;
  if (isThrottled(reply)) return client.outage(message, 'try again later, and set `rate` below the limit of the API');
  if (reply.status === 401 || reply.status === 403)
    return client.outage(message, 'check the credential and its scopes');
  return client.outage(message, reply.status < 500 ? 'check `baseUrl` and the request' : undefined);
}
