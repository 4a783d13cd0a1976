import type { ClientConfig } from 'pg';
import { parse } from 'pg-connection-string';
import type { Environment } from '../../runner/model/environment.ts';
import { InputError, messageOf } from '../../runner/model/errors.ts';
import { isLoopback } from '../../runner/model/loopback.ts';
import type { Secret } from '../../runner/model/schema.ts';

/** Any other parameter is refused: `options`, for one, can change the role or send a proxy to another server. */
const PARAMETERS = [
  ...['host', 'port', 'user', 'password', 'application_name', 'channel_binding', 'connect_timeout'],
  ...['sslmode', 'sslrootcert', 'sslcert', 'sslkey'],
];
const CHOICES = {
  sslmode: ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'],
  channel_binding: ['disable', 'prefer', 'require'],
};

export interface Server {
  /** Host, port and database, with no credential. */
  address: string;
  /** Complete, so that the driver takes nothing from `PG*` variables or `~/.pgpass`. */
  client: ClientConfig;
  /** The login has to be bound to the TLS channel. */
  mustBind: boolean;
}

export function serverAt(secret: Secret, environment: Environment): Server {
  const url = environment.secret(secret);
  const mistake = (problem: string, fix = 'write it as postgres://user:password@host:5432/database'): InputError =>
    new InputError({ message: `the URL in ${secret.secret} ${problem}`, fix });

  if (!/^postgres(ql)?:\/\//.test(url)) throw mistake('does not start with postgres://');
  // An unescaped "/", "?" or "#" in a password would turn its pieces into the host, the database or a parameter.
  if (/^\w+:\/\/[^/?]*[/?].*@|#/.test(url)) {
    throw mistake('is ambiguous', 'percent-encode "/", "?", "#" and "@" in its user, password and parameters');
  }
  const parameters = new URLSearchParams(url.replace(/^[^?]*/, ''));
  const unknown = [...parameters.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) throw mistake(`has the parameter "${unknown}"`, `use only ${PARAMETERS.join(', ')}`);
  for (const [name, choices] of Object.entries(CHOICES)) {
    if (!parameters.getAll(name).every((choice) => choices.includes(choice))) {
      throw mistake(`has an unknown ${name}`, `use one of ${choices.join(', ')}`);
    }
  }

  let parts: ReturnType<typeof parse>;
  try {
    parts = parse(url, { useLibpqCompat: true });
  } catch (error) {
    throw mistake(`cannot be used: ${messageOf(error)}`);
  }
  const { host, database, user, password = '' } = parts;
  const port = Number(parts.port || 5432);
  if (!host || !database || !user) throw mistake('must name a user, a host and a database');
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw mistake('has no valid port');

  const isSocket = host.startsWith('/');
  const shownHost = isSocket ? encodeURIComponent(host) : host.toLowerCase().replace(/^.*:.*$/, '[$&]');
  const address = `postgres://${shownHost}:${port}/${encodeURIComponent(database)}`;
  // A password such as "postgres" is part of every plan anyway, and blanking it there would give it away.
  if (!address.includes(password)) environment.conceal(password);

  return {
    address,
    mustBind: parameters.get('channel_binding') === 'require',
    client: {
      host,
      port,
      database,
      user,
      password: () => password,
      ssl: (parts.ssl as ClientConfig['ssl']) ?? !(isSocket || isLoopback(host)),
      sslnegotiation: 'postgres',
      enableChannelBinding: parameters.get('channel_binding') !== 'disable',
      application_name: parameters.get('application_name') || 'writepath',
      connectionTimeoutMillis: 1000 * (Number(parameters.get('connect_timeout')) || 10),
      // The driver takes an empty value for a missing one, and poolers refuse these two, so they are set only at need.
      ...(environment.has('PGOPTIONS') && { options: ' ' }),
      ...(environment.has('PGREPLICATION') && { replication: 'false' }),
    },
  };
}
