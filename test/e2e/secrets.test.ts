import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../support/contacts.ts';
import { READ_TOKEN, WRITE_TOKEN } from '../support/crm.ts';
import { gitIn } from '../support/git.ts';
import { gitHubHost } from '../support/hosts/github.ts';
import { KEYS } from '../support/world.ts';

const keys = { plan: [KEYS.plan.publicKey], apply: [KEYS.apply.publicKey], readers: [KEYS.reader.publicKey] };
const sealing = { fields: { iban: { value: 'row.iban', sensitive: true } } };

async function everythingPublished({ host }) {
  const objects = gitIn(new URL(host.remote).pathname, ['cat-file', '--batch-all-objects', '--batch']);
  const pulls = await host.pulls();
  return JSON.stringify([
    objects,
    pulls,
    await host.issues(),
    await Promise.all(pulls.map(({ branch }) => host.comments(branch))),
  ]);
}

test('a sensitive value is written and verified, and only a listed reader can see it', async () => {
  const [former, wanted] = ['DE02120300000000202051', 'DE02500105170137075030'];
  const world = await contactsWorld({
    live: [{ ...ADA, iban: former }],
    wanted: [{ ...ADA, iban: wanted }],
    spec: sealing,
    settings: { keys },
    host: await gitHubHost(),
  });
  const dry = await world.plan();
  const first = await world.propose();
  const applied = await world.cycle();
  expect(applied).toMatchObject({ id: first.plan.id, statuses: ['verified'] });
  expect(world.crm.contacts()[0].iban).toBe(wanted);

  const seen = [
    dry.output,
    applied.output,
    JSON.stringify(await world.show(applied.id)),
    await everythingPublished(world),
  ].join('\n');
  const digests = [wanted, JSON.stringify(wanted), readFileSync(`${world.root}/customers.json`)].map((text) =>
    createHash('sha256').update(text).digest('hex').slice(0, 16),
  );
  // The evidence file itself is in the repository here, once.
  expect(seen.split(wanted)).toHaveLength(2);
  for (const giveaway of [former, ...digests]) expect(seen).not.toContain(giveaway);

  const reveal = (key) => world.run(['show', applied.id, '--reveal'], { env: { WRITEPATH_READER_KEY: key.secretKey } });
  expect((await reveal(KEYS.reader)).stdout).toContain(former);
  expect(await reveal(KEYS.plan)).toMatchObject({ code: 2, stdout: '' });
});

test("a target's error does not carry a sensitive value to the ledger, and a rejection of one is remembered", async () => {
  const world = await contactsWorld({ live: [], wanted: [], spec: sealing });
  world.want([{ ...ADA, iban: 'NL91ABNA0417164300' }]);
  world.crm.intercept((request, response, next) =>
    request.method === 'GET' ? next() : response.status(422).json({ error: `bad: ${request.body.iban.toLowerCase()}` }),
  );
  expect((await world.cycle()).statuses).toEqual(['failed']);
  await world.host.close((await world.propose()).plan.branch);
  expect((await world.propose()).leftOut).toMatchObject([{ cause: 'rejected' }]);
  expect((await everythingPublished(world)).toUpperCase()).not.toContain('ABNA');
});

test('a planted secret appears in no output and no git object, though the target echoes it', async () => {
  const world = await contactsWorld({
    live: [ADA],
    wanted: [{ ...ADA, name: 'Ada L.' }, BEN],
    host: await gitHubHost(),
  });
  const outputs = [];
  world.crm.intercept((request, response, next) => {
    if (request.method === 'POST') return response.status(400).json({ error: `no: ${request.headers.authorization}` });
    if (request.method === 'PATCH') request.body.name = request.headers.authorization;
    return next();
  });
  const applied = await world.cycle();
  expect(applied.statuses).toEqual(['failed', 'mismatch']);
  world.crm.intercept((request, response) => response.status(500).send(`oops ${request.headers.authorization}`));
  outputs.push(applied, await world.run(['propose']), await world.run(['log']), await world.run(['show', applied.id]));

  world.crm.intercept();
  world.crm.edit(1, { name: `token ${READ_TOKEN}` });
  const leaking = await world.propose();
  expect(leaking).toMatchObject({ code: 3, plans: [], refusals: [{ code: 'secret-in-plan' }] });
  outputs.push(leaking, await world.run(['plan']));

  const seen = outputs.map(({ output }) => output).join('\n') + (await everythingPublished(world));
  for (const secret of [READ_TOKEN, WRITE_TOKEN, KEYS.plan.secretKey, KEYS.apply.secretKey, world.env.GITHUB_TOKEN])
    expect(seen).not.toContain(secret);
});
