import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ADA, BEN, contactsWorld } from '../../support/contacts.ts';
import { gitHubHost } from '../../support/hosts/github.ts';

async function withWebhook(options) {
  const hook = { messages: [], isDown: false };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (!hook.isDown) hook.messages.push(JSON.stringify(body));
    response.writeHead(hook.isDown ? 503 : 204).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const env = { HOOK: `http://127.0.0.1:${server.address().port}/hook` };
  return Object.assign(
    await contactsWorld({ ...options, env, settings: { notify: { webhook: { url: { secret: 'HOOK' } } } } }),
    { hook },
  );
}

test('a confirm message gives effect, risk, deadline and the link, once', async () => {
  const world = await withWebhook({ host: await gitHubHost() });
  const { plan } = await world.propose();
  await world.propose();
  expect(world.hook.messages).toEqual([expect.stringMatching(/Effect: .*Risk: .*Merge the pull request by/)]);
  expect(world.hook.messages[0]).toContain(plan.pull.url);
});

test('a failed notification does not make a write look failed, and is sent later', async () => {
  const world = await withWebhook({ spec: { tiers: { default: 'notify' } } });
  world.hook.isDown = true;
  const { code, statuses, id } = await world.cycle();
  expect([code, statuses]).toEqual([0, ['verified']]);
  world.hook.isDown = false;
  await world.apply();
  await world.apply();
  expect(world.hook.messages).toEqual([expect.stringContaining(`writepath undo ${id.slice(0, 12)}`)]);
});

test('autonomous writes are told in one digest on the next day', async () => {
  const world = await withWebhook({ spec: { tiers: { default: 'autonomous' } } });
  await world.cycle();
  expect(world.hook.messages).toEqual([]);
  world.clock.advance('24h');
  await world.apply();
  await world.apply();
  expect(world.hook.messages).toEqual([expect.stringContaining('Digest for contacts: 1 operation')]);
});

test('a refusal is announced once for each reason, and so is its clearing', async () => {
  const world = await withWebhook({ host: await gitHubHost(), live: [ADA, BEN], wanted: [ADA] });
  const { plan } = await world.propose();
  await world.approve(plan, { confirmDeletes: undefined });
  const exits = [];
  for (let run = 0; run < 3; run++) exits.push((await world.apply({ args: ['--only-new'] })).code);
  expect(exits).toEqual([3, 0, 0]);
  await world.host.comment(plan.branch, 'alice', '/confirm-deletes 1');
  await world.apply();
  const told = (await world.host.comments(plan.branch)).filter(({ author }) => author === world.host.runner);
  expect(told.map(({ body }) => /held up: deletes|no longer held up|1 verified/.exec(body)?.[0])).toEqual([
    'held up: deletes',
    'no longer held up',
    '1 verified',
  ]);
});

test('one dashboard issue says what waits, and is kept current', async () => {
  const world = await contactsWorld({ host: await gitHubHost() });
  const { plan } = await world.propose();
  expect(await world.host.issues()).toMatchObject([{ body: expect.stringContaining(plan.pull.url) }]);
  await world.approve(plan);
  await world.apply();
  expect(await world.host.issues()).toMatchObject([{ open: true, body: expect.not.stringContaining(plan.pull.url) }]);
});

test('broken settings leave a refusal on the ledger', async () => {
  const world = await contactsWorld();
  await world.cycle();
  await world.push({ 'writepath.yaml': 'version: 1\nforge: 5\n' });
  const exits = [];
  for (const args of [['--only-new'], ['--only-new'], []]) exits.push((await world.apply({ args })).code);
  expect(exits).toEqual([2, 0, 2]);
  await world.push({ 'writepath.yaml': world.settings });
  expect((await world.run(['status'])).stdout).toContain('cannot-run');
  await world.apply();
  const { lines, tampering } = await world.log();
  expect([lines.filter(({ event }) => event === 'refusal').length, tampering]).toEqual([2, []]);
});

test('broken settings are recorded for a spec that is named by its path', async () => {
  const world = await contactsWorld();
  await world.propose();
  await world.push({ 'writepath.yaml': 'version: 1\nforge: 5\n' });
  const propose = async () => (await world.run(['propose', 'specs/contacts.yaml', '--only-new'])).code;
  expect([await propose(), await propose()]).toEqual([2, 0]);
});
