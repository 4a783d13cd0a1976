import PostalMime, { type Address, decodeWords, type Email } from 'postal-mime';
import { sha256 } from '../../runner/model/canonical.ts';
import type { Data, DataMap } from '../../runner/model/data.ts';
import { parseJson } from '../../runner/model/exact-json.ts';

/** The token makes it unique. The domain is fixed, so that the token alone finds the mail again. */
export function messageId(token: string): string {
  return `<${token}@writepath.invalid>`;
}

/** A key field that is no part of a mail travels in a header, so that it can be read back like the others. */
export function keyHeader(field: string): string {
  return `x-writepath-${field.toLowerCase()}`;
}

export function asList(value: Data | undefined): Data[] {
  if (value === undefined || value === null || value === '') return [];
  return Array.isArray(value) ? value : [value];
}

function spell(addresses: readonly Address[] = []): string[] {
  return addresses.flatMap(({ name, address, group }) =>
    group ? spell(group) : [name ? `${name} <${address}>` : (address ?? '')],
  );
}

/** A delivered copy has no Bcc header. It proves only those hidden recipients to whom it was delivered. */
function hiddenRecipients(mail: Email, planned: Data): Data[] {
  if (mail.bcc) return spell(mail.bcc);
  const deliveredTo = mail.headers
    .filter(({ key }) => key === 'delivered-to' || key === 'x-original-to')
    .map(({ value }) => value.toLowerCase());
  return asList(planned).filter((address) => deliveredTo.includes(String(address).toLowerCase()));
}

// Transport may change the case of a domain and a text's line ends, and a subject is read as one line.
const subjectForm = (subject: Data): string => String(subject ?? '').replace(/[\r\n]+/g, ' ');
const addressForm = (address: Data): string => String(address).replace(/@[^@]*$/, (domain) => domain.toLowerCase());
const textForm = (text: Data): string =>
  String(text ?? '')
    .replace(/\r\n?/g, '\n')
    .replace(/(?<!\n)\n+$/, '');

function addresses(found: Data[], planned: Data): Data {
  const forms = (list: Data[]): string => JSON.stringify(list.map(addressForm).sort());
  return forms(found) === forms(asList(planned)) ? planned : found;
}

function partOf(mail: Email, name: string, planned: Data): Data {
  switch (name) {
    case 'from':
      return addresses(spell(mail.from && [mail.from]), planned);
    case 'to':
    case 'cc':
    case 'replyTo':
      return addresses(spell(mail[name]), planned);
    case 'bcc':
      return addresses(hiddenRecipients(mail, planned), planned);
    case 'subject':
      return (mail.subject ?? '') === subjectForm(planned) ? planned : (mail.subject ?? null);
    case 'text':
      return textForm(mail.text ?? '') === textForm(planned) ? planned : (mail.text ?? null);
    case 'attachments':
      if (mail.attachments.length === 0) return asList(planned).length === 0 ? planned : [];
      return mail.attachments.map(({ filename, content }) => ({
        name: filename,
        sha256: sha256(new Uint8Array(content as ArrayBuffer)),
      }));
    default:
      return keyFrom(mail, name);
  }
}

function keyFrom(mail: Email, name: string): Data {
  const header = mail.headers.find(({ key }) => key === keyHeader(name))?.value;
  try {
    return parseJson(decodeWords(header ?? ''));
  } catch {
    return header ?? null;
  }
}

export function parseMessage(source: Uint8Array): Promise<Email> {
  return PostalMime.parse(source, { rfc822Attachments: true });
}

/** What a message says for each planned field. One that differs only as transport allows keeps the plan's spelling. */
export function fieldsOf(mail: Email, planned: DataMap): DataMap {
  return Object.fromEntries(Object.entries(planned).map(([name, value]) => [name, partOf(mail, name, value)]));
}
