import { Transport } from '../http/transport.ts';
import type { Access, Mailbox } from './mailbox.ts';

export async function openMailpit({ address, timeout, login, signal }: Access): Promise<Mailbox> {
  const transport = new Transport(timeout);
  const headers = login && { authorization: `Basic ${Buffer.from(`${login.user}:${login.pass}`).toString('base64')}` };
  const close = (): void => {
    signal.removeEventListener('abort', close);
    transport.close();
  };
  signal.addEventListener('abort', close);

  async function get(path: string): Promise<Buffer> {
    signal.throwIfAborted();
    const url = new URL(`${address}/api/v1/${path}`);
    const reply = await transport.exchange({ method: 'GET', url, headers: headers ?? {} });
    if ('problem' in reply) throw new Error(reply.problem);
    if (reply.status !== 200) throw new Error(`it answered ${reply.status}`);
    return reply.bytes;
  }

  async function list(path: string): Promise<{ ID: string }[]> {
    const { messages } = JSON.parse((await get(path)).toString());
    if (!Array.isArray(messages)) throw new Error('the answer is not a list of messages from Mailpit');
    return messages;
  }

  async function* search(messageId: string): AsyncIterable<Uint8Array> {
    const newestFirst = await list(`search?query=${encodeURIComponent(`message-id:${messageId.slice(1, -1)}`)}`);
    for (const { ID } of newestFirst.reverse()) yield get(`message/${encodeURIComponent(ID)}/raw`);
  }

  try {
    await list('messages?limit=1');
  } catch (error) {
    close();
    throw error;
  }
  return { search, close };
}
