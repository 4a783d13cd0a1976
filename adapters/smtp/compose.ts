import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import type { Connection, Write } from '../../runner/model/adapter.ts';
import type { Data, DataMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { parseJson, stringifyJson } from '../../runner/model/exact-json.ts';
import { loadAttachments } from './attachments.ts';
import { PARTS } from './check.ts';
import { asList, fieldsOf, keyHeader, messageId, parseMessage } from './message.ts';
import type { SmtpConfig } from './schema.ts';

/**
 * One plain address and nothing else, so that a rule such as `endsWith("@example.com")` sees what the server sees.
 * "%" and "!" are left out because some servers route by them.
 */
const ADDRESS = /^[\w#$&'*+/=?^`{|}~.-]{1,64}@[a-z\d.-]{1,255}$/i;
const NAMED_SENDER = /^([^<>\p{Cc}]+) <([^<>]+)>$/u;

export interface Mail {
  envelope: { from: string; to: string[] };
  source: Buffer;
}

function address(value: Data | undefined, field: string): string {
  if (typeof value === 'string' && ADDRESS.test(value)) return value;
  throw new ValueError(`"${field}" holds something other than one plain address`, 'write each as name@example.com');
}

/** As encoded words unless it is plain, so that a line break or a look-alike of such a word stays text. */
function headerValue(text: string): { prepared: true; foldLines: true; value: string } {
  const isPlain = /^[!-~]{1,70}( [!-~]{1,70})*$/.test(text) && !text.includes('=?');
  return { prepared: true, foldLines: true, value: isPlain ? text : encodeWord(text, 'B', 52) };
}

/** A mail cannot be called back, so it has to pass its own readback before it leaves. */
async function assertFaithful(source: Buffer, { bcc: _, ...visible }: DataMap): Promise<void> {
  const found = fieldsOf(await parseMessage(source), visible);
  const plain = (data: Data | undefined): Data => parseJson(stringifyJson(data ?? null));
  const altered = Object.keys(visible).find((name) => !isDeepStrictEqual(plain(found[name]), plain(visible[name])));
  if (altered) throw new ValueError(`"${altered}" would not arrive as it was reviewed`, 'spell it more plainly');
}

/** Builds the mail from the plan's values alone. Throws a `ValueError`. */
export async function compose({ config, root, clock }: Connection<SmtpConfig>, write: Write): Promise<Mail> {
  const { values } = write;
  const addresses = (field: string): string[] => asList(values[field]).map((value) => address(value, field));
  const [, name = '', sender = values.from] = NAMED_SENDER.exec(String(values.from)) ?? [];
  const envelope = { from: address(sender, 'from'), to: ['to', 'cc', 'bcc'].flatMap(addresses) };
  if (envelope.to.length === 0) throw new ValueError('the mail has no recipient', 'give it one');
  if (new Set(envelope.to.map((recipient) => recipient.toLowerCase())).size < envelope.to.length) {
    throw new ValueError('the mail names a recipient twice', 'name each once in to, cc and bcc together');
  }

  const files = await loadAttachments(resolve(root, config.attachments ?? ''), asList(values.attachments));
  const message = new MailComposer({
    messageId: messageId(write.token),
    date: clock.now(),
    from: { name, address: envelope.from },
    to: addresses('to'),
    cc: addresses('cc'),
    replyTo: addresses('replyTo'),
    text: String(values.text ?? '').replace(/\r\n?|\n/g, '\r\n'),
    // In base64, since transport would change the line ends of a text file, and with them its hash.
    attachments: files.map((file) => ({
      ...file,
      contentTransferEncoding: 'base64',
      contentDisposition: 'attachment',
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  if (values.subject) message.setHeader('Subject', headerValue(String(values.subject)));
  for (const [field, value] of Object.entries(values)) {
    if (!PARTS.has(field)) message.setHeader(keyHeader(field), headerValue(stringifyJson(value)));
  }

  const source = await message.build();
  await assertFaithful(source, values);
  return { envelope, source };
}
