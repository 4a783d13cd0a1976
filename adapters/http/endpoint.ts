import type { Environment } from '../../runner/model/environment.ts';
import { InputError } from '../../runner/model/errors.ts';
import { isLoopback } from '../../runner/model/loopback.ts';
import type { EndpointConfig } from './schema.ts';

/** What is wrong with sending requests to this address. The text is never repeated, since it may hold a password. */
export function addressFault(address: string, config: EndpointConfig): { message: string; fix: string } | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    return {
      message: 'is not an http or https URL',
      fix: address.includes('$')
        ? 'write { env: NAME } to take the whole address from a variable'
        : 'write it like https://api.example.com/v1',
    };
  }
  if (url.username || url.password || url.search || url.hash) {
    return { message: 'holds a login, a query or a fragment', fix: 'move credentials to `auth`, queries to the paths' };
  }
  if (url.protocol === 'http:' && !isLoopback(url.hostname) && !config.allowPlainHttp) {
    return {
      message: `would send unencrypted requests to ${url.host}`,
      fix: 'use https, or set `allowPlainHttp: true` on a network that you trust',
    };
  }
  return undefined;
}

export function checkedAddress(name: string, address: string, config: EndpointConfig): URL {
  const fault = addressFault(address, config);
  if (fault) throw new InputError({ message: `\`${name}\` ${fault.message}`, fix: fault.fix });
  return new URL(address);
}

/** Without a closing slash, so that a path can be added. */
export function baseUrlOf(config: EndpointConfig, environment: Environment): string {
  const { origin, pathname } = checkedAddress('baseUrl', environment.setting(config.baseUrl).trim(), config);
  return origin + pathname.replace(/\/+$/, '');
}

export function varsOf(config: EndpointConfig, environment: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(config.vars ?? {}).map(([name, value]) => [name, environment.setting(value)]),
  );
}
