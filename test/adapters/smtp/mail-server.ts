import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

export interface Received {
  from: string;
  to: string[];
  source: string;
}

type Fault = 'lose-answer' | 'drop' | 'refuse';

const refusal = (message: string) => Object.assign(new Error(message), { responseCode: 550 });

/**
 * A real SMTP server that refuses recipients at `refused.example`, and what it stored behind the three requests that
 * the readback makes of Mailpit. `deliver` hands each mail on.
 */
export async function startMailServer(options: SMTPServerOptions = {}, deliver = async (_: Received) => {}) {
  const state = { mails: [] as Received[], dataCommands: 0, fault: undefined as Fault | undefined };

  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onRcptTo: ({ address }, _, done) =>
      done(address.endsWith('@refused.example') ? refusal('no such user') : undefined),
    async onData(stream, { id, envelope }, done) {
      state.dataCommands++;
      const { fault } = state;
      state.fault = undefined;
      const from = envelope.mailFrom ? envelope.mailFrom.address : '';
      const mail = { from, to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) };
      if (fault === 'refuse') return done(refusal('looks like spam'));
      if (fault !== 'drop') await deliver(state.mails[state.mails.push(mail) - 1]);
      if (fault === 'lose-answer') [...smtp.connections].find((connection) => connection.id === id).close();
      else done();
    },
    ...options,
  });
  smtp.on('error', () => {});

  const api = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
    const mail = state.mails[Number(/^\/api\/v1\/message\/(\d+)\/raw$/.exec(pathname)?.[1])];
    if (mail) {
      const bcc = mail.to.filter((address) => !mail.source.toLowerCase().includes(address.toLowerCase()));
      return response.end((bcc.length > 0 ? `Bcc: ${bcc.join(', ')}\r\n` : '') + mail.source);
    }
    if (!/^\/api\/v1\/(search|messages)$/.test(pathname)) return response.writeHead(404).end();
    const id = searchParams.get('query')?.replace('message-id:', '') ?? '';
    const messages = state.mails.flatMap(({ source }, index) => (source.includes(id) ? [{ ID: `${index}` }] : []));
    response.end(JSON.stringify({ messages: messages.reverse() }));
  });

  const listeners = [smtp.listen(0, '127.0.0.1'), api.listen(0, '127.0.0.1')];
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const [smtpPort, apiPort] = listeners.map((listener) => (listener.address() as AddressInfo).port);
  return Object.assign(state, {
    smtpUrl: `smtp://127.0.0.1:${smtpPort}`,
    url: `http://127.0.0.1:${apiPort}`,
    async stop() {
      api.close().closeAllConnections();
      await new Promise<void>((resolve) => smtp.close(resolve));
    },
  });
}
