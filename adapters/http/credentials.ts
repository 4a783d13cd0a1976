import type { Connection } from '../../runner/model/adapter.ts';
import type { Environment } from '../../runner/model/environment.ts';
import { InputError } from '../../runner/model/errors.ts';
import type { Secret } from '../../runner/model/schema.ts';
import type { Credential, EndpointConfig } from './schema.ts';

export interface Identity {
  /** The headers that sign a request. Throws an `OutageError` if a token cannot be had. */
  headers(): Promise<Record<string, string>>;
  /** Forgets a token that was refused, where another can be had. */
  renew?(): void;
}

export function basicHeader(environment: Environment, username: string, password: string): string {
  return `Basic ${environment.conceal(Buffer.from(`${username}:${password}`).toString('base64'))}`;
}

function headerSecret(environment: Environment, secret: Secret): string {
  const value = environment.secret(secret);
  if (/^[ -~]+$/.test(value)) return value;
  throw new InputError({
    message: `${secret.secret} holds characters that cannot go in a header`,
    fix: `set ${secret.secret} to the token alone, on one line`,
  });
}

function headersOf({ bearer, header, basic }: Credential, environment: Environment): Record<string, string> {
  if (bearer) return { authorization: `Bearer ${headerSecret(environment, bearer)}` };
  if (header) {
    const value = headerSecret(environment, header.value);
    return { [header.name.toLowerCase()]: header.prefix ? `${header.prefix.trim()} ${value}` : value };
  }
  if (!basic) return {};
  const { username, password } = basic;
  const isSecret = typeof username === 'object' && 'secret' in username;
  const name = isSecret ? environment.secret(username) : environment.setting(username);
  return { authorization: basicHeader(environment, name, password ? environment.secret(password) : '') };
}

/** An identity whose headers never change. Without a credential it is anonymous. */
export function fixedIdentity(
  credential: Credential | undefined,
  { environment }: Connection<EndpointConfig>,
): Identity {
  const headers = headersOf(credential ?? {}, environment);
  return { headers: async () => headers };
}
