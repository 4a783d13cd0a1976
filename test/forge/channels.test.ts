import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sendToChannel } from '../../runner/forge/channels.ts';
import { Environment } from '../../runner/model/environment.ts';
import { OutageError } from '../../runner/model/errors.ts';

const TOKEN = '123456:token-of-the-bot';
const notice = {
  id: 'plan-7',
  spec: 'contacts',
  title: 'Plan 0123456789ab for contacts waits for approval',
  text: 'Reason: <!channel> @everyone <https://evil.example|your bank> & 😀 *bold*',
  markdown: 'for the forge only',
  url: 'https://forge.example/acme/ops/pull/3',
};

async function channelServer(answer = (_request, response) => response.end('ok')) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, type: request.headers['content-type'], body: await json(request) });
    answer(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const origin = `http://127.0.0.1:${server.address().port}`;
  const notify = {
    slack: { url: { secret: 'HOOK' } },
    webhook: { url: { secret: 'HOOK' } },
    telegram: { token: { secret: 'TOKEN' }, chat: { env: 'CHAT' }, apiUrl: `${origin}/` },
  };
  const send = (channel, { message = notice, signal = new AbortController().signal, variables = {} } = {}) => {
    const environment = new Environment({ HOOK: `${origin}/hooks/secret-path`, TOKEN, CHAT: '-100', ...variables });
    return sendToChannel(channel, notify, message, environment, signal);
  };
  return { received, send, close, server };
}

test('Slack gets escaped plain text, and a link to the pull request alone', async () => {
  const { received, send } = await channelServer();
  await send('slack');
  const text = 'Reason: &lt;!channel&gt; @everyone &lt;https://evil.example|your bank&gt; &amp; 😀 *bold*';
  expect(received).toMatchObject([{ path: '/hooks/secret-path', type: 'application/json' }]);
  expect(received[0].body).toEqual({
    text: notice.title,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'header', text: { type: 'plain_text', text: notice.title, emoji: false } },
      { type: 'section', text: { type: 'plain_text', text, emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: `<${notice.url}|Open the pull request>`, verbatim: true } },
    ],
  });
});

test("a long text is split within Slack's limit, never inside an escape", async () => {
  const { received, send } = await channelServer();
  await send('slack', { message: { ...notice, url: undefined, text: '&'.repeat(3500) } });
  const sections = received[0].body.blocks.slice(1).map(({ text }) => text.text);
  expect(sections.join('')).toBe('&amp;'.repeat(3500));
  for (const section of sections) expect(section).toMatch(/^(&amp;){1,600}$/);
});

test('Telegram gets no parse mode, with all outside text inside one pre entity', async () => {
  const { received, send } = await channelServer();
  await send('telegram');
  const [{ path, body }] = received;
  expect(path).toBe(`/bot${TOKEN}/sendMessage`);
  expect(Object.keys(body)).toEqual(['chat_id', 'text', 'entities', 'link_preview_options']);
  expect(body).toMatchObject({ chat_id: '-100', link_preview_options: { is_disabled: true } });
  const { offset, length } = body.entities.find(({ type }) => type === 'pre');
  expect(body.text.slice(offset, offset + length)).toBe(notice.text);
  expect(body.text.slice(offset + length)).toBe(`\n${notice.url}`);
});

test('a webhook gets an id by which to drop a repeat', async () => {
  const { received, send } = await channelServer();
  await send('webhook');
  expect(received[0].body).toEqual({
    id: 'contacts/plan-7',
    spec: 'contacts',
    text: notice.title,
    detail: notice.text,
    url: notice.url,
  });
});

test.each([
  ['slack', 404],
  ['telegram', 429],
  ['webhook', 307],
])('%s answering %i is an outage after one request, and its echo is not repeated', async (channel, status) => {
  const { received, send } = await channelServer((request, response) =>
    response.writeHead(status, { location: '/elsewhere' }).end(`cannot POST ${request.url}`),
  );
  const error = await send(channel).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OutageError);
  expect(error).toMatchObject({
    party: 'channel',
    message: `${channel} did not take the message: it answered ${status}`,
  });
  expect(received).toHaveLength(1);
});

test.each([
  [undefined, 'the environment variable HOOK is not set'],
  ['hooks.example/secret-path', 'its address is not an http or https URL without a user name'],
])('the address %s is an outage that does not quote it', async (HOOK, reason) => {
  const { send } = await channelServer();
  await expect(send('slack', { variables: { HOOK } })).rejects.toMatchObject({
    party: 'channel',
    message: `slack did not take the message: ${reason}`,
  });
});

test('a dropped connection is an outage', async () => {
  const { send } = await channelServer((request) => request.socket.destroy());
  await expect(send('telegram')).rejects.toThrow(/^telegram did not take the message: [A-Z_]+$/);
});

test('a silent channel is given up, at the timeout or at a signal', async () => {
  const { send, server } = await channelServer(() => {});
  const stop = new AbortController();
  server.once('request', () => setImmediate(() => stop.abort()));
  await expect(send('webhook', { signal: stop.signal })).rejects.toBeInstanceOf(OutageError);

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const sending = send('webhook');
  vi.advanceTimersByTime(5000);
  await expect(sending).rejects.toThrow('no answer in 5 seconds');
});
