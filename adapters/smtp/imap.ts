import { ImapFlow } from 'imapflow';
import { messageOf } from '../../runner/model/errors.ts';
import type { Access, Mailbox } from './mailbox.ts';

/** Room for the largest mail that the writer sends, in base64. */
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

export async function openImap({ host, port, tls, timeout, login, signal }: Access, name: string): Promise<Mailbox> {
  if (!login) throw new Error('IMAP needs the login `target.auth.read`');
  signal.throwIfAborted();
  const client = new ImapFlow({
    host,
    port,
    secure: tls === 'implicit',
    doSTARTTLS: tls === 'starttls',
    auth: login,
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
    disableAutoIdle: true,
    logger: false,
  });
  // A broken connection also fails the command in flight.
  client.on('error', () => {});
  const close = (): void => {
    signal.removeEventListener('abort', close);
    client.close();
  };
  signal.addEventListener('abort', close);

  try {
    await client.connect();
    await client.mailboxOpen(name, { readOnly: true });
  } catch (error) {
    close();
    throw new Error((error as { responseText?: string }).responseText ?? messageOf(error));
  }

  async function* search(messageId: string): AsyncIterable<Uint8Array> {
    const uids = await client.search({ header: { 'message-id': messageId } }, { uid: true });
    if (!uids) throw new Error('the search failed');
    for (const uid of uids) {
      const message = await client.fetchOne(String(uid), { source: { maxLength: MAX_MESSAGE_BYTES } }, { uid: true });
      const source = message ? message.source : undefined;
      if (!source) throw new Error('a message that the search found could not be fetched');
      yield source;
    }
  }

  return { search, close };
}
