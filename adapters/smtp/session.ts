import { Readable } from 'node:stream';
import SMTPConnection, { type SMTPConnectionEnvelope, type SMTPError } from 'nodemailer/lib/smtp-connection';
import type { Answer, Connection } from '../../runner/model/adapter.ts';
import { messageOf } from '../../runner/model/errors.ts';
import type { Mail } from './compose.ts';
import { endpointOf, loginOf } from './endpoint.ts';
import type { SmtpConfig } from './schema.ts';

interface Internals {
  _supportedExtensions: string[];
  _envelope: SMTPConnectionEnvelope;
  _envelopeError(reply: string): Error | null;
}

/**
 * nodemailer sends to the remaining recipients when one is refused, and has no option against it. This makes it wait
 * for every answer to RCPT, and stop before DATA unless all were yes.
 */
function insistOnEveryRecipient(client: SMTPConnection): void {
  const internals = client as unknown as Internals;
  const usual = internals._envelopeError.bind(client);
  internals._supportedExtensions = internals._supportedExtensions.filter((name) => name !== 'PIPELINING');
  internals._envelopeError = (reply) => internals._envelope.rejectedErrors[0] ?? usual(reply);
}

export interface Session {
  /** Undefined if a connection that has carried mail turns this one away for now, before any of it has left. */
  send(mail: Mail): Promise<Answer | undefined>;
  close(): void;
}

/** Connects and logs in. Throws nodemailer's error. */
export async function openSession({ config, environment, signal }: Connection<SmtpConfig>): Promise<Session> {
  const { host, port, tls, timeout } = endpointOf(config, environment, 'write');
  const login = loginOf(config, environment, 'write');
  signal.throwIfAborted();
  const client = new SMTPConnection({
    host,
    port,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'off',
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
    socketCloseTimeout: 0,
    allowInternalNetworkInterfaces: true,
  });
  const close = (): void => client.close();
  signal.addEventListener('abort', close);
  // A step whose connection breaks never calls back.
  const broken = new Promise<never>((_, reject) => {
    client.on('error', reject).once('end', () => {
      signal.removeEventListener('abort', close);
      reject(new Error('the connection was closed'));
    });
  });
  const step = (start: (done: (error?: Error | null) => void) => void): Promise<void> =>
    Promise.race([
      broken,
      new Promise<void>((resolve, reject) => start((error) => (error ? reject(error) : resolve()))),
    ]);

  try {
    await step((done) => client.connect(done));
    if (login) await step((done) => client.login(login, done));
    insistOnEveryRecipient(client);
  } catch (error) {
    close();
    throw error;
  }

  let isUsed = false;
  async function send({ envelope, source }: Mail): Promise<Answer | undefined> {
    let hasLeft = false;
    const body = new Readable({
      read() {
        hasLeft = true;
        this.push(source);
        this.push(null);
      },
    });
    try {
      await step((done) => client.send({ ...envelope, size: source.length }, body, done));
      isUsed = true;
      return { status: 'accepted' };
    } catch (caught) {
      const { code, responseCode = 0, recipient, response } = caught as SMTPError;
      if (isUsed && !hasLeft && responseCode < 500) return undefined;
      const reason = recipient ? `the server refused ${recipient}: ${response}` : messageOf(caught);
      const wasRefused = code === 'EMESSAGE' && responseCode >= 400;
      if (hasLeft && !wasRefused) return { status: 'unknown', reason: `no answer after the mail had left: ${reason}` };
      return { status: 'failed', reason: `nothing was sent: ${reason}` };
    }
  }

  return { send, close };
}

export function isRefusedLogin(error: unknown): boolean {
  const { code, responseCode = 0 } = error as SMTPError;
  return code === 'EAUTH' && responseCode >= 500;
}
