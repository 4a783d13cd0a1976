import type { Address, Connection, LiveItem, Reader } from '../../runner/model/adapter.ts';
import { messageOf, OutageError } from '../../runner/model/errors.ts';
import { endpointOf, loginOf } from './endpoint.ts';
import type { Mailbox } from './mailbox.ts';
import { fieldsOf, messageId, parseMessage } from './message.ts';
import type { SmtpConfig } from './schema.ts';

async function find(mailbox: Mailbox, { token, values }: Address): Promise<LiveItem[]> {
  // Both kinds of search match parts of an id.
  for await (const source of mailbox.search(messageId(token))) {
    const mail = await parseMessage(source);
    if (mail.messageId === messageId(token)) return [{ id: token, item: fieldsOf(mail, values) }];
  }
  return [];
}

export function smtpReader({ config, environment, signal }: Connection<SmtpConfig>): Reader {
  const endpoint = endpointOf(config, environment, 'read');

  async function read(addresses: readonly Address[]): Promise<LiveItem[]> {
    const access = { ...endpoint, login: loginOf(config, environment, 'read'), signal };
    let mailbox: Mailbox | undefined;
    try {
      mailbox = endpoint.address.startsWith('imap')
        ? await (await import('./imap.ts')).openImap(access, config.readback.mailbox ?? 'INBOX')
        : await (await import('./mailpit.ts')).openMailpit(access);
      const found: LiveItem[] = [];
      for (const address of addresses) found.push(...(await find(mailbox, address)));
      return found;
    } catch (error) {
      throw new OutageError('target', `cannot read mail back from ${endpoint.address}: ${messageOf(error)}`);
    } finally {
      mailbox?.close();
    }
  }

  // Sent mail is no state to compare with: the ledger knows which keys have gone.
  return { list: async () => [], read, close: async () => {} };
}
