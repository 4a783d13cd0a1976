import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';
import { gitHubHost } from '../../support/hosts/github.ts';

const MORE = { ...ADA, seats: 20 };
const onGitHub = async (options) => contactsWorld({ ...options, host: await gitHubHost() });
const states = async ({ host }) => (await host.pulls()).map(({ state }) => state);

test('an open plan stays, newer changes wait behind it in one comment, and /replan takes them in', async () => {
  const world = await onGitHub();
  const { plan } = await world.propose();
  for (const wanted of [[MORE], [MORE, BEN], [MORE, BEN, CY]]) {
    world.want(wanted);
    expect((await world.propose()).plans).toMatchObject([{ id: plan.id, isNew: false }]);
  }
  expect(await world.host.comments(plan.branch)).toMatchObject([{ body: expect.stringContaining('2 newer changes') }]);

  await world.host.comment(plan.branch, 'outsider', '/replan');
  expect((await world.propose()).plan.id).toBe(plan.id);
  await world.host.comment(plan.branch, 'alice', '/replan');
  expect((await world.propose()).plans).toMatchObject([{ isNew: true, counts: { create: 2, update: 1 } }]);
  expect(await states(world)).toEqual(['closed', 'open']);
});

test('a plan that is no longer wanted is superseded, which is no rejection', async () => {
  const world = await onGitHub();
  const { plan } = await world.propose();
  world.want([{ ...ADA, seats: 30 }]);
  await world.propose();
  expect(await states(world)).toEqual(['closed', 'open']);
  expect((await world.show(plan.id)).state).toBe('superseded');
  world.want([MORE]);
  expect((await world.propose()).plans).toMatchObject([{ isNew: true }]);
});

test('what an approved plan waits to apply is not proposed twice', async () => {
  const world = await contactsWorld();
  await world.approve((await world.propose()).plan);
  world.want([MORE, BEN]);
  expect((await world.propose()).plans).toMatchObject([
    { state: 'approved' },
    { state: 'pending', counts: { create: 1, update: 0 } },
  ]);
});

test('a rejection is remembered for each operation, with its reason, until it is lifted', async () => {
  const world = await onGitHub();
  const { plan } = await world.propose();
  await world.host.comment(plan.branch, 'alice', 'They cancelled.');
  await world.host.close(plan.branch);
  expect(await world.propose()).toMatchObject({ code: 0, plans: [], leftOut: [{ key: ADA.email, cause: 'rejected' }] });
  expect(await world.show(plan.id)).toMatchObject({
    state: 'rejected',
    reason: expect.stringContaining('They cancelled.'),
  });

  world.want([{ ...ADA, seats: 21 }]);
  expect((await world.plan()).operations).toHaveLength(1);
  world.want([MORE]);
  expect((await world.run(['lift', plan.id])).code).toBe(0);
  expect((await world.cycle()).statuses).toEqual(['verified']);
});

test.each([
  ['with the plan key', {}],
  ['without it', { WRITEPATH_PLAN_KEY: '' }],
])('`reject` on plain git, %s', async (_, env) => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  expect((await world.run(['reject', plan.id], { env })).code).toBe(0);
  expect(await world.host.pulls()).toEqual([]);
  expect((await world.propose()).plans).toEqual([]);
  expect(await world.run(['approve', plan.id])).toMatchObject({ code: 2, stderr: expect.stringContaining('rejected') });
});

test('on a terminal, approve and reject show the review, and a delete takes more than a yes', async () => {
  const world = await contactsWorld({ live: [ADA], wanted: [BEN] });
  const { plan } = await world.propose();
  const shown = [];
  const answer = async (command, words) =>
    (await world.run([command, plan.id], { ask: async (_, text) => shown.push(text) && words })).stdout;
  expect(await answer('approve', 'yes')).toMatch(/^Not approved/);
  expect(await answer('reject', '')).toMatch(/^Not rejected/);
  expect(await answer('reject', ' Y ')).toMatch(/^Rejected plan/);
  expect(shown).toEqual(Array(3).fill(expect.stringContaining(ADA.email)));
});

test('a plan that nobody merges expires, and a fresh one opens', async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  world.clock.advance('169h');
  expect((await world.propose()).plans).toMatchObject([{ isNew: true }]);
  expect((await world.show(plan.id)).state).toBe('expired');
});

test.each(['comment', 'command'])('a delete that is dropped by %s is not asked again', async (way) => {
  const options = { live: [ADA], wanted: [BEN, CY] };
  const world = await (way === 'comment' ? onGitHub(options) : contactsWorld(options));
  const { plan } = await world.propose();
  if (way === 'comment') await world.host.comment(plan.branch, 'alice', '/drop ADA@example.com');
  const next = await (way === 'comment' ? world.propose() : world.offer(['drop', plan.id, ADA.email]));
  expect(next.plans).toMatchObject([{ isNew: true, counts: { create: 2, delete: 0 } }]);
  await world.approve(next.plan);
  expect((await world.apply()).statuses).toEqual(['verified', 'verified']);
  expect((await world.propose()).plans).toEqual([]);
});

test('the drop command also drops what a comment has named', async () => {
  const world = await onGitHub({ live: [ADA], wanted: [BEN, CY] });
  const { plan } = await world.propose();
  await world.host.comment(plan.branch, 'alice', `/drop ${ADA.email}`);
  expect((await world.offer(['drop', plan.id, BEN.email])).plans).toMatchObject([{ counts: { create: 1, delete: 0 } }]);
});

test('a pull request that could not be opened is opened by the next run', async () => {
  const world = await onGitHub();
  world.host.double.intercept((request, next) =>
    request.method === 'POST' && request.path.endsWith('/pulls') ? { status: 502, body: {} } : next(),
  );
  expect((await world.propose()).code).toBe(1);
  world.host.double.intercept();
  expect((await world.cycle()).statuses).toEqual(['verified']);
  expect(await states(world)).toEqual(['merged']);
});

test('requests stand side by side, replace one another by key, and a request key gives one plan', async () => {
  const evidence = { customers: { type: 'input', schema: { type: 'array' } } };
  const world = await contactsWorld({ spec: { evidence, allow: { create: {}, update: {} } } });
  const ask = (rows, ...args) => {
    world.write({ 'request.json': JSON.stringify(rows) });
    return world.propose('--input', 'request.json', ...args);
  };
  const first = await ask([MORE]);
  const second = await ask([BEN], '--request-key', 'r1');
  await ask([{ ...ADA, seats: 30 }]);
  expect((await world.show(first.plan.id)).state).toBe('superseded');
  expect((await world.propose()).plans).toHaveLength(2);

  await world.approve(second.plan);
  await world.apply();
  expect((await ask([BEN], '--request-key', 'r1')).plans).toMatchObject([{ id: second.plan.id, state: 'past' }]);
  expect(await ask([CY], '--request-key', 'r1')).toMatchObject({ code: 2, plans: [] });
});

test('a public repository gets no plan unless the settings say so', async () => {
  const world = await onGitHub();
  await world.host.makePublic();
  expect(await world.propose()).toMatchObject({ code: 3, plans: [], refusals: [{ code: 'public-repository' }] });
  await world.push({ 'writepath.yaml': { ...world.settings, public: true } });
  expect((await world.propose()).plans).toHaveLength(1);
});

test('a plan whose branch gains another file is replaced before anyone merges it', async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  await world.host.push({ 'notes.txt': 'along for the ride' }, plan.branch);
  expect((await world.propose()).plans).toMatchObject([{ isNew: true }]);
  expect(await world.show(plan.id)).toMatchObject({ state: 'superseded', reason: 'someone changed its branch' });
});

test('a request is refused whole where an approved plan holds one of its records', async () => {
  const evidence = { customers: { type: 'input', schema: { type: 'array' } } };
  const world = await contactsWorld({ spec: { evidence, allow: { create: {}, update: {} } } });
  world.write({ 'first.json': JSON.stringify([MORE]), 'second.json': JSON.stringify([{ ...ADA, seats: 30 }, BEN]) });
  await world.approve((await world.propose('--input', 'first.json')).plan);
  const second = await world.propose('--input', 'second.json');
  expect(second).toMatchObject({ code: 3, refusals: [{ code: 'waiting' }] });
  expect(second.plans.filter(({ isNew }) => isNew)).toEqual([]);
});
