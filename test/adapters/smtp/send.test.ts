import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { compose } from '../../../adapters/smtp/compose.ts';
import { parseMessage } from '../../../adapters/smtp/message.ts';
import { sha256 } from '../../../runner/model/canonical.ts';
import { connectionFor } from '../../support/drive-adapter.ts';
import { startMailServer } from './mail-server.ts';
import { mail, outbox, records } from './outbox.ts';

const folder = mkdtempSync(join(tmpdir(), 'writepath-attachments-'));
const bytes = Buffer.from('line\nline\r\n.\n\xff\0', 'latin1');
for (const name of ['Größe "1".txt', 'forward.eml']) writeFileSync(join(folder, name), bytes);
symlinkSync('forward.eml', join(folder, 'link.txt'));
const attach = (name: string, hash = sha256(bytes)) => ({ attachments: [{ name, sha256: hash }] });

const server = await startMailServer();
const { reader, send } = await outbox(server, { attachments: folder });
const failed = (reason: string) => ({ status: 'failed', reason: expect.stringContaining(reason) });
beforeEach(() => void Object.assign(server, { mails: [], dataCommands: 0 }));
afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

describe('sending', () => {
  it('sends what the plan holds, hides Bcc, and reads every field back', async () => {
    const write = mail({
      from: 'Büro, "Nord" <robot@Example.com>',
      to: ['Ann@Example.org'],
      cc: 'bob@example.org',
      bcc: ['hidden@example.com'],
      replyTo: null,
      text: '.\n..\ntrailing  \n\nGrüße\n',
      attachments: [...attach('Größe "1".txt').attachments, ...attach('forward.eml').attachments],
    });
    expect(await send([write])).toEqual([{ status: 'accepted' }]);
    const [{ to, source }] = server.mails;
    expect(to).toEqual(['Ann@Example.org', 'bob@example.org', 'hidden@example.com']);
    expect(source).toContain(`Message-ID: <${write.token}@writepath.invalid>`);
    expect(source).not.toContain('hidden@');
    expect(await reader.read([write])).toEqual([{ id: write.token, item: write.values }]);
  });

  it.each(['to', 'cc', 'bcc'])(
    'stops before DATA when one of %s is refused, and sends the next mail',
    async (field) => {
      const answers = await send([mail({ [field]: ['bob@example.org', 'nobody@refused.example'] }), mail()]);
      expect(answers).toEqual([failed('the server refused nobody@refused.example: 550'), { status: 'accepted' }]);
      expect(server).toMatchObject({ dataCommands: 1, mails: [{ to: ['ann@example.org'] }] });
    },
  );

  it.each([
    [{ to: ['spy@example.net, ann@example.org'] }, 'one plain address'],
    [{ to: ['ann@example.org\r\nBcc: spy@example.net'] }, 'one plain address'],
    [{ cc: ['"spy@example.net"@example.org'] }, 'one plain address'],
    [{ bcc: ['spy%example.net@example.org'] }, 'one plain address'],
    [{ from: 'A\r\nBcc: spy@example.net <robot@example.com>' }, 'one plain address'],
    [{ to: [] }, 'no recipient'],
    [{ bcc: ['ANN@example.org'] }, 'twice'],
    [attach('forward.eml', sha256('other')), 'does not have the listed hash'],
    [attach('../forward.eml'), 'not a file name'],
    [attach('link.txt'), 'not a regular file'],
    [attach('missing.txt'), 'not a regular file'],
    [{ attachments: [{ ...attach('forward.eml').attachments[0], path: 'x' }] }, 'would not arrive as it was reviewed'],
  ])('sends nothing for %j', async (values, reason) => {
    expect(await send([mail(values)])).toEqual([failed(reason)]);
    expect(server.dataCommands).toBe(0);
  });

  it('keeps any subject, text and key as text', async () => {
    const pieces = fc.constantFrom(
      '\r\n',
      '\n',
      ' ',
      '\t',
      'Bcc: spy@example.net',
      '=?utf-8?Q?a?=',
      '.',
      'é😀',
      'x'.repeat(999),
    );
    const text = fc.array(fc.oneof(pieces, fc.string())).map((parts) => parts.join(''));
    const connection = connectionFor({ records, target: {} }, {});
    const inert = fc.asyncProperty(text, text, text, async (subject, text, id) => {
      const { envelope, source } = await compose(connection, mail({ subject, text, id }));
      const parsed = await parseMessage(source);
      expect([envelope.to, parsed.bcc, parsed.subject ?? '']).toEqual([
        ['ann@example.org'],
        undefined,
        subject.replace(/[\r\n]+/g, ' '),
      ]);
      expect(source.toString()).not.toMatch(/[^\r\n]{999}/);
    });
    await fc.assert(inert, { seed: 1, numRuns: 200 });
  });

  it.each([
    ['lose-answer', 'unknown'],
    ['refuse', 'failed'],
  ] as const)('never sends again after %s', async (fault, status) => {
    server.fault = fault;
    expect(await send([mail()])).toMatchObject([{ status }]);
    expect(server.dataCommands).toBe(1);
  });

  it.each([421, 452])('goes on over a new connection when the server ends one with %i', async (responseCode) => {
    const full = Object.assign(new Error('too many messages'), { responseCode });
    const strict = await startMailServer({
      onMailFrom: ({ address }, { transaction }, done) =>
        done(transaction > 1 || address.startsWith('never') ? full : undefined),
    });
    onTestFinished(strict.stop);
    const answers = await (await outbox(strict)).send([mail(), mail(), mail({ from: 'never@example.com' })]);
    expect(answers).toEqual([{ status: 'accepted' }, { status: 'accepted' }, failed('too many messages')]);
    expect(strict.dataCommands).toBe(2);
  });

  it('starts no mail once the wave has been stopped', async () => {
    const answers = await send([mail(), mail()], { mayStart: () => server.mails.length === 0 });
    expect(answers).toEqual([{ status: 'accepted' }, undefined]);
  });
});

describe('the readback', () => {
  it.each([
    ['Subject: Hello', 'Subject: Other', { subject: 'Other' }],
    ['Hi.', 'Hi. And a footer.', { text: expect.stringContaining('footer') }],
    ['To: ann@example.org', 'To: ann@example.org, b@example.org', { to: ['ann@example.org', 'b@example.org'] }],
  ])('shows a change to %s', async (sent, stored, item) => {
    const write = mail();
    await send([write]);
    server.mails[0].source = server.mails[0].source.replace(sent, stored);
    expect(await reader.read([write])).toMatchObject([{ item }]);
  });

  it('takes no other mail that mentions the id, and no error for an empty mailbox', async () => {
    const write = mail();
    server.mails.push({ from: '', to: [], source: `Message-ID: <x${write.token}@writepath.invalid>\r\n\r\nHi.` });
    expect(await reader.read([write])).toEqual([]);
    const lost = await outbox({ ...server, url: `${server.url}/elsewhere` });
    await expect(lost.reader.read([write])).rejects.toThrow('it answered 404');
  });
});

describe('the connection', () => {
  const auth = { write: { user: 'robot', password: { secret: 'PASSWORD' } } };

  it('checks the login without sending', async () => {
    const onAuth = ({ password }, _, done) =>
      done(password === 'right-one' ? null : new Error('no'), { user: 'robot' });
    const guarded = await startMailServer({ authOptional: false, onAuth });
    onTestFinished(guarded.stop);
    const check = async (PASSWORD: string) =>
      (await outbox(guarded, { auth }, { PASSWORD })).writer.checkPermission([]);
    expect([await check('right-one'), await check('wrong-one')]).toMatchObject([{ granted: true }, { granted: false }]);
    expect(guarded.dataCommands).toBe(0);
  });

  it('gives neither password nor mail to a server that offers no TLS', async () => {
    let logins = 0;
    const plain = await startMailServer({ onAuth: (_, __, done) => done(null, { user: ++logins }) });
    onTestFinished(plain.stop);
    const { send } = await outbox(plain, { auth, tls: 'required' }, { PASSWORD: 'right-one' });
    expect(await send([mail()])).toEqual([failed('nothing was sent')]);
    expect([logins, plain.dataCommands]).toEqual([0, 0]);
  });
});
