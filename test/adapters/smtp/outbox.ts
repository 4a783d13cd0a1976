import { smtp } from '../../../adapters/smtp/index.ts';
import type { Write } from '../../../runner/model/adapter.ts';
import { connectionFor, send } from '../../support/drive-adapter.ts';

export const records = {
  mode: 'append',
  from: '[]',
  key: ['id'],
  fields: { id: 'row.id', from: 'row.from', to: 'row.to', subject: 'row.subject', text: 'row.text' },
};

let mails = 0;

export function mail(more = {}): Write {
  const id = `mail ${++mails}`;
  const values = { id, from: 'robot@example.com', to: ['ann@example.org'], subject: 'Hello', text: 'Hi.', ...more };
  return { op: 'append', key: id, token: mails.toString(16).padStart(32, '0'), values, changes: values };
}

/** Both halves of the adapter, for a server and its readback. */
export async function outbox({ smtpUrl, url }: { smtpUrl: string; url: string }, more = {}, variables = {}) {
  const target = { type: 'smtp', url: smtpUrl, readback: { url }, ...more };
  const connection = connectionFor({ records, target }, variables);
  const [reader, writer] = [await smtp.reader(connection), await smtp.writer(connection)];
  return { reader, writer, send: (writes: Write[], overrides = {}) => send(writer, writes, overrides) };
}
