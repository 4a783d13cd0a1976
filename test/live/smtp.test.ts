import { afterAll, describe, expect, it } from 'vitest';
import { startMailServer } from '../adapters/smtp/mail-server.ts';
import { mail, outbox } from '../adapters/smtp/outbox.ts';
import { startDovecot } from './servers/dovecot.ts';
import { startMailpit } from './servers/mailpit.ts';

const awkward = {
  from: 'Büro Nord <robot@example.com>',
  cc: ['Bob@example.org'],
  subject: `Grüße\r\nBcc: spy@example.org ${'long '.repeat(40)}`,
  text: '.\n..\ntrailing  \n\n😀',
};

describe('with Mailpit', async () => {
  const mailpit = await startMailpit();
  afterAll(mailpit.stop);
  const { reader, send } = await outbox(mailpit);

  it('sends nothing when a recipient is refused', async () => {
    const write = mail({ cc: ['nobody@refused.example'] });
    expect(await send([write])).toMatchObject([{ status: 'failed' }]);
    expect([await mailpit.messages(), await reader.read([write])]).toEqual([[], []]);
  });

  it('reads back every field, and the hidden recipients', async () => {
    const write = mail({ ...awkward, bcc: ['one@example.com', 'two@example.com'] });
    expect(await send([write])).toEqual([{ status: 'accepted' }]);
    expect(await reader.read([write])).toEqual([{ id: write.token, item: write.values }]);
    expect(await mailpit.messages()).toMatchObject([
      { Bcc: [{ Address: 'one@example.com' }, { Address: 'two@example.com' }] },
    ]);
  });
});

describe('with Dovecot', async () => {
  const dovecot = await startDovecot();
  const relay = await startMailServer({}, ({ source }) =>
    dovecot.deliver(`Delivered-To: archive@example.com\r\n${source}`),
  );
  afterAll(() => Promise.all([relay.stop(), dovecot.stop()]));
  const auth = { read: { user: dovecot.login.user, password: { secret: 'PASSWORD' } } };
  const open = (readback = {}, PASSWORD = dovecot.login.pass) =>
    outbox(relay, { auth, readback: { url: dovecot.url, ...readback } }, { PASSWORD });

  it('reads back every field, and finds no mail that was not sent', async () => {
    const { reader, send } = await open();
    const write = mail({ ...awkward, bcc: ['archive@example.com'] });
    await send([write]);
    expect(await reader.read([mail(), write])).toEqual([{ id: write.token, item: write.values }]);
  });

  it('does not vouch for a hidden recipient that the copy does not name', async () => {
    const { reader, send } = await open();
    const write = mail({ bcc: ['archive@example.com', 'other@example.com'] });
    await send([write]);
    expect((await reader.read([write]))[0].item.bcc).toEqual(['archive@example.com']);
  });

  it.each([
    [{ mailbox: 'Nowhere' }, undefined, "Mailbox doesn't exist"],
    [{ tls: 'required' }, undefined, 'STARTTLS'],
    [{}, 'wrong-one', 'Authentication failed'],
  ])('takes %j with the password %s for an outage', async (readback, password, message) => {
    await expect((await open(readback, password)).reader.read([mail()])).rejects.toThrow(message);
  });
});
