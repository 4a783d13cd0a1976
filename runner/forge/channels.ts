import type { Notice } from '../model/entry.ts';
import type { Environment } from '../model/environment.ts';
import { messageOf, OutageError } from '../model/errors.ts';
import type { Channel, Settings } from '../model/settings.ts';
import { SECOND } from '../model/time.ts';

type Notify = NonNullable<Settings['notify']>;
type Message = Notice & { id: string; spec: string };

interface Delivery {
  url: string;
  body: unknown;
}

/** A message that is not taken waits on the ledger, so giving up early loses nothing. */
const TIMEOUT = 5 * SECOND;
/** A section takes 3,000 characters, and an escape takes five. Cuts fall at a line's end where there is one. */
const SLACK_SECTION = /(?:[^&]|&\w+;){1,590}(?:\n|$)|(?:[^&]|&\w+;){1,590}/gu;

const DELIVERIES: {
  [C in Channel]: (config: NonNullable<Notify[C]>, message: Message, environment: Environment) => Delivery;
} = {
  slack({ url }, message, environment) {
    // Slack's `<!channel>` and `<url|label>` start with a bracket.
    const escaped = (text: string): string => text.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
    const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });
    const link = message.url && `<${escaped(message.url).replaceAll('|', '%7C')}|Open the pull request>`;
    const blocks = [
      { type: 'header', text: plain(escaped(message.title.slice(0, 150))) },
      ...(escaped(message.text).match(SLACK_SECTION) ?? []).map((part) => ({ type: 'section', text: plain(part) })),
      ...(link ? [{ type: 'section', text: { type: 'mrkdwn', text: link, verbatim: true } }] : []),
    ];
    const body = { text: escaped(message.title), blocks, unfurl_links: false, unfurl_media: false };
    return { url: environment.secret(url), body };
  },

  telegram({ token, chat, apiUrl = 'https://api.telegram.org' }, { title, text, url }, environment) {
    const body = {
      chat_id: environment.setting(chat),
      text: [title, text, url].filter(Boolean).join('\n'),
      // Telegram finds mentions, commands and links in plain text, but not inside `pre`. It counts UTF-16 units too.
      entities: [
        { type: 'bold', offset: 0, length: title.length },
        ...(text ? [{ type: 'pre', offset: title.length + 1, length: text.length }] : []),
      ],
      link_preview_options: { is_disabled: true },
    };
    return { url: `${apiUrl.replace(/\/+$/, '')}/bot${environment.secret(token)}/sendMessage`, body };
  },

  webhook({ url }, { id, spec, title, text, url: link }, environment) {
    // Chat services that take such a body show `text` and obey the markup in it, so the outside text is in `detail`.
    return { url: environment.secret(url), body: { id: `${spec}/${id}`, spec, text: title, detail: text, url: link } };
  },
};

function deliveryFor<C extends Channel>(
  channel: C,
  notify: Notify,
  message: Message,
  environment: Environment,
): Delivery {
  const config = notify[channel];
  if (!config) throw new Error('it is not in the settings');
  const delivery = DELIVERIES[channel](config, message, environment);
  const url = URL.canParse(delivery.url) ? new URL(delivery.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Error('its address is not an http or https URL without a user name');
  return delivery;
}

/** Sends one message, once. Whatever goes wrong is an `OutageError` that names neither address nor token. */
export async function sendToChannel(
  channel: Channel,
  notify: Notify,
  notice: Message,
  environment: Environment,
  signal: AbortSignal,
): Promise<void> {
  // On Node 20, a timeout signal that only `AbortSignal.any` refers to can be collected before it fires.
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(new Error(`no answer in ${TIMEOUT / SECOND} seconds`)), TIMEOUT);
  try {
    const message = { ...notice, text: environment.redact(notice.text) };
    const { url, body } = deliveryFor(channel, notify, message, environment);
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'writepath' },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([signal, patience.signal]),
    });
    // An error page may quote the path, which holds the secret.
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  } catch (error) {
    const { code } = (error instanceof Error ? (error.cause ?? {}) : {}) as { code?: string };
    throw new OutageError(
      'channel',
      environment.redact(`${channel} did not take the message: ${code ?? messageOf(error)}`),
      `check \`notify.${channel}\` and its secret; the next run sends the message again`,
    );
  } finally {
    clearTimeout(timer);
  }
}
