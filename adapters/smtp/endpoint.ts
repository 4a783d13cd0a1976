import type { Environment } from '../../runner/model/environment.ts';
import { InputError } from '../../runner/model/errors.ts';
import { isLoopback } from '../../runner/model/loopback.ts';
import { milliseconds } from '../../runner/model/time.ts';
import type { SmtpConfig } from './schema.ts';

const PORTS = {
  write: { 'smtp:': 587, 'smtps:': 465 },
  read: { 'imap:': 143, 'imaps:': 993, 'http:': 80, 'https:': 443 },
} as const;

export interface Endpoint {
  /** The URL in one spelling, with its port. */
  address: string;
  host: string;
  port: number;
  /** TLS from the first byte, after an upgrade that must succeed, or not at all. */
  tls: 'implicit' | 'starttls' | 'off';
  timeout: number;
}

export type Identity = keyof typeof PORTS;

export function endpointOf(config: SmtpConfig, environment: Environment, identity: Identity): Endpoint {
  const [place, section] = identity === 'write' ? ['target', config] : ['target.readback', config.readback];
  const mistake = (problem: string, fix: string): InputError =>
    new InputError({ message: `${place}.url ${problem}`, fix });
  const ports: Record<string, number> = PORTS[identity];

  const text = environment.setting(section.url);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const usualPort = url && ports[url.protocol];
  if (!url?.hostname || !usualPort) {
    throw mistake('is not the URL of a server', `start it with ${Object.keys(ports).join('// or ')}//`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw mistake('holds more than an address', 'give the login in `target.auth`, and no parameters');
  }

  const host = url.hostname.toLowerCase();
  const port = Number(url.port || usualPort);
  const required = section.tls ? section.tls === 'required' : !isLoopback(host);
  if (required && url.protocol === 'http:') {
    throw mistake('would be read without TLS', `use https://, or set \`${place}.tls: off\``);
  }
  return {
    address: `${url.protocol}//${host}:${port}${url.pathname.replace(/\/$/, '')}`,
    host: host.replace(/^\[|\]$/g, ''),
    port,
    tls: url.protocol.endsWith('s:') ? 'implicit' : required ? 'starttls' : 'off',
    timeout: milliseconds(config.timeout ?? '30s'),
  };
}

export interface Login {
  user: string;
  pass: string;
}

export function loginOf(config: SmtpConfig, environment: Environment, identity: Identity): Login | undefined {
  const login = config.auth?.[identity];
  if (!login) return undefined;
  const [user, pass] = [environment.setting(login.user), environment.secret(login.password)];
  // The forms in which SASL PLAIN and HTTP Basic carry it, in case a server echoes them.
  for (const form of [`\0${user}\0${pass}`, `${user}:${pass}`]) environment.conceal(form);
  return { user, pass };
}
