import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startMailServer } from '../adapters/smtp/mail-server.ts';
import { createWorld } from '../support/world.ts';
import { startDovecot } from './servers/dovecot.ts';
import { startMailpit } from './servers/mailpit.ts';

const FOLDER = 'specs/examples/mail';
const INVOICE = `${FOLDER}/attachments/invoice-2041.txt`;
const example = (name: string) => readFileSync(`${FOLDER}/${name}`, 'utf8');
const [request] = JSON.parse(example('request.json'));
const INPUT = ['mail', '--input', 'request.json'];
const files = {
  'specs/mail.yaml': example('spec.yaml'),
  'request.json': example('request.json'),
  [INVOICE]: readFileSync(INVOICE, 'utf8'),
};

async function withMailpit() {
  const mailpit = await startMailpit();
  onTestFinished(mailpit.stop);
  return {
    mailpit,
    world: await createWorld({ files, env: { SMTP_URL: mailpit.smtpUrl, READBACK_URL: mailpit.url } }),
  };
}

it('shows the whole mail, sends it once, and cannot undo it', async () => {
  const { mailpit, world } = await withMailpit();
  const { plan } = await world.propose(...INPUT);
  world.git('fetch', '--quiet');
  const review = world.git('show', `origin/${plan.branch}:${plan.folder}/review.md`);
  const recipients = ['accounts@example.org', 'sales@example.com', 'archive@example.com'];
  for (const part of ['billing@example.com', ...recipients, 'A copy is attached.', request.attachments[0].sha256]) {
    expect(review).toContain(part);
  }
  expect(await mailpit.messages()).toEqual([]);

  await world.approve(plan);
  expect(await world.apply()).toMatchObject({ code: 0, statuses: ['verified'] });
  expect((await world.propose(...INPUT)).plans.filter(({ isNew }) => isNew)).toEqual([]);
  expect(await world.offer(['undo', plan.id])).toMatchObject({ plans: [], leftOut: [{ cause: 'cannot-undo' }] });
  await world.apply();
  expect(await mailpit.messages()).toMatchObject([
    {
      From: { Name: 'Billing', Address: 'billing@example.com' },
      Bcc: [{ Address: 'archive@example.com' }],
      Text: request.text.replaceAll('\n', '\r\n'),
      Attachments: [{ FileName: 'invoice-2041.txt' }],
    },
  ]);
});

it.each([
  [
    { attachments: [{ name: 'invoice-2041.txt', sha256: '0'.repeat(64) }] },
    'attachment 1 does not have the listed hash',
  ],
  [{ to: ['archive@example.com'] }, 'the mail names a recipient twice'],
])('proposes no mail with %j', async (change, message) => {
  const { mailpit, world } = await withMailpit();
  world.write({ 'request.json': JSON.stringify([{ ...request, ...change }]) });
  expect(await world.run(['propose', ...INPUT])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect([(await world.apply()).outcomes, await mailpit.messages()]).toEqual([[], []]);
});

it('sends nothing when the attachment changes after the review', async () => {
  const { mailpit, world } = await withMailpit();
  await world.approve((await world.propose(...INPUT)).plan);
  await world.push({ [INVOICE]: 'Pay to another account.' });
  expect(await world.apply()).toMatchObject({
    code: 4,
    outcomes: [{ status: 'failed', reason: expect.stringContaining('listed hash') }],
  });
  expect(await mailpit.messages()).toEqual([]);
});

it("sends over STARTTLS with the README's logins, and reads back from Dovecot", async () => {
  const spec = parse(example('spec.yaml'));
  Object.assign(spec.target, parse(example('README.md').split('```yaml')[1].split('```')[0]), { tls: 'required' });
  const world = await createWorld({ files: { ...files, 'specs/mail.yaml': spec } });
  const certify =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', certify.split(' '), { cwd: world.folder, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(world.folder, name)));

  const dovecot = await startDovecot();
  onTestFinished(dovecot.stop);
  const onAuth = ({ username, password }, _, done) => done(null, { user: password === 'smtp-password' && username });
  const relay = await startMailServer(
    { key, cert, onAuth, disabledCommands: [], authOptional: false, allowInsecureAuth: false },
    ({ source }) => dovecot.deliver(`Delivered-To: archive@example.com\r\n${source}`),
  );
  onTestFinished(relay.stop);

  Object.assign(world.env, { SMTP_URL: relay.smtpUrl, READBACK_URL: dovecot.url });
  await world.approve((await world.propose(...INPUT)).plan);
  const env = { SMTP_PASSWORD: 'smtp-password', IMAP_PASSWORD: dovecot.login.pass };
  const untrusted = await world.exec(['apply'], { env });
  expect([untrusted.code, relay.dataCommands]).toEqual([1, 0]);
  expect(untrusted.output).toContain('certificate');

  const trusted = await world.exec(['apply', '--json'], {
    env: { ...env, NODE_EXTRA_CA_CERTS: join(world.folder, 'cert') },
  });
  expect(trusted.json.specs[0].results, trusted.output).toMatchObject([{ outcomes: [{ status: 'verified' }] }]);
  expect(relay.mails).toHaveLength(1);
});
