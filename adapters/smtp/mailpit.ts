import { Agent, request } from 'undici';
import { type Access, MAX_MESSAGE_BYTES, type Mailbox } from './mailbox.ts';

export async function openMailpit({ address, timeout, login, signal }: Access): Promise<Mailbox> {
  const dispatcher = new Agent({ headersTimeout: timeout, bodyTimeout: timeout, maxResponseSize: MAX_MESSAGE_BYTES });
  const headers = login && { authorization: `Basic ${Buffer.from(`${login.user}:${login.pass}`).toString('base64')}` };
  const close = (): void => void dispatcher.destroy();

  async function get(path: string): Promise<Buffer> {
    const { statusCode, body } = await request(`${address}/api/v1/${path}`, { dispatcher, headers, signal });
    const bytes = Buffer.from(await body.arrayBuffer());
    if (statusCode !== 200) throw new Error(`it answered ${statusCode}`);
    return bytes;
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
