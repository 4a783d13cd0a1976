import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';
import { loseAnswer } from '../../support/crm.ts';
import { tamperer } from '../../support/forger.ts';
import { gitHubHost } from '../../support/hosts/github.ts';

const people = (count, seats = 1) =>
  Array.from({ length: count }, (_, n) => ({ email: `p${String(n).padStart(2, '0')}@example.com`, name: 'P', seats }));
const onWrite = (crm, handle) =>
  crm.intercept((request, response, next) => (request.method === 'GET' ? next() : handle(request, response, next)));
const tally = (statuses) =>
  Object.fromEntries(
    [...new Set(statuses)].map((status) => [status, statuses.filter((other) => other === status).length]),
  );

test('an answer that echoes what was not stored is a mismatch, after one write', async () => {
  const world = await contactsWorld({
    live: people(3),
    wanted: people(3, 2),
    host: await gitHubHost(),
    spec: { tiers: { default: 'autonomous' } },
  });
  onWrite(world.crm, (request, response) => response.json({ id: 1, ...request.body }));
  const applied = await world.cycle();
  expect(applied).toMatchObject({ code: 4, statuses: ['mismatch', 'skipped', 'skipped'] });
  expect(world.crm.writes()).toHaveLength(1);
  const finding = async () => (await world.host.issues()).filter(({ body }) => body.includes(`finding-${applied.id}`));
  expect(await finding()).toMatchObject([{ open: true }]);

  // What was skipped comes back by itself, and what is open only in a plan that a person confirms.
  world.crm.intercept();
  const next = await world.propose();
  expect(next.plans).toMatchObject([
    { tier: 'autonomous', counts: { update: 2 } },
    { tier: 'confirm', counts: { update: 1 } },
  ]);
  expect((await world.show(next.plan.id)).plan.operations[0].note).toContain('ended as mismatch');
  await world.approve(next.plan);
  expect((await world.apply()).code).toBe(0);
  expect(await finding()).toMatchObject([{ open: false }]);
});

test.each([0, 1])('a 422 for row %i is recorded with its reason, and the others are verified', async (bad) => {
  const wanted = people(3);
  const world = await contactsWorld({ live: [], wanted });
  onWrite(world.crm, (request, response, next) =>
    request.body.email === wanted[bad].email ? response.status(422).json({ error: 'domain is blocked' }) : next(),
  );
  const { code, statuses, id } = await world.cycle();
  expect([code, tally(statuses)]).toEqual([4, { failed: 1, verified: 2 }]);
  expect((await world.show(id)).outcomes[bad].reason).toContain('domain is blocked');
});

test('a run of failures stops the plan', async () => {
  const world = await contactsWorld({ live: [], wanted: people(20) });
  onWrite(world.crm, (_, response) => response.status(422).json({}));
  expect(tally((await world.cycle()).statuses)).toEqual({ failed: 5, skipped: 15 });
  expect(world.crm.writes()).toHaveLength(5);
});

test('a lost answer is settled by reading, and never by writing again', async () => {
  const world = await contactsWorld({ live: [], wanted: [ADA, BEN] });
  onWrite(world.crm, (request, response, next) =>
    request.body.name === 'Ada' ? loseAnswer(request, response, next) : request.socket.destroy(),
  );
  const { code, statuses, id } = await world.cycle();
  expect([code, statuses]).toEqual([4, ['verified', 'unknown']]);
  world.crm.intercept();
  expect(await world.run(['verify', id])).toMatchObject({ code: 4 });

  world.crm.add(BEN);
  await world.apply();
  expect((await world.show(id)).state).toBe('verified');
  expect(world.crm.writes()).toHaveLength(2);
});

test('the readback waits out a lagging target, and one that fails is a mismatch', async () => {
  const world = await contactsWorld();
  let lagging = 0;
  world.crm.intercept((request, response, next) => {
    if (request.method !== 'GET') lagging = 2;
    else if (lagging-- > 0) return response.json(request.path.endsWith('/1') ? { id: 1, ...ADA } : [{ id: 1, ...ADA }]);
    return next();
  });
  expect((await world.cycle()).statuses).toEqual(['verified']);

  world.want([{ ...ADA, seats: 30 }]);
  world.crm.intercept((request, response, next) =>
    request.method === 'GET' && world.crm.writes().length > 1 ? response.status(403).json({}) : next(),
  );
  const { outcomes, id } = await world.cycle();
  expect(outcomes).toMatchObject([{ status: 'mismatch', reason: expect.stringContaining('readback failed') }]);
  expect((await world.run(['verify', id, '--dismiss', 'checked by hand'])).code).toBe(0);
  expect((await world.run(['status', '--json'])).json.specs[0].summary.findings).toEqual([]);
});

test('no write relies on a read that is more than five seconds old', async () => {
  const world = await contactsWorld({ live: people(3), wanted: people(3, 2) });
  onWrite(world.crm, (_request, _response, next) => {
    world.clock.advance('6s');
    world.crm.edit(3, { seats: 7 });
    next();
  });
  const { code, outcomes } = await world.cycle();
  expect(code).toBe(3);
  expect(outcomes[2]).toMatchObject({ status: 'skipped', stale: true });
  expect(world.crm.contacts()[2].seats).toBe(7);
});

test('one stale record refuses the plan, and the next plan sets it apart', async () => {
  const world = await contactsWorld({ live: people(2), wanted: people(2, 2) });
  for (const [seats, expected] of [
    [7, { code: 3, statuses: [] }],
    [8, { code: 0, statuses: ['skipped', 'verified'] }],
  ]) {
    await world.approve((await world.propose()).plan);
    world.crm.edit(1, { seats });
    expect(await world.apply()).toMatchObject(expected);
  }
});

test('onStale: skip drops only the stale record', async () => {
  const world = await contactsWorld({ live: people(2), wanted: people(2, 2), spec: { onStale: 'skip' } });
  await world.approve((await world.propose()).plan);
  world.crm.remove(2);
  expect((await world.apply()).statuses).toEqual(['verified', 'skipped']);
});

test('reverting the merge stops a plan between its waves', async () => {
  const world = await contactsWorld({ live: [], wanted: people(5) });
  onWrite(world.crm, (_request, _response, next) => {
    const clone = tamperer(world, 'main');
    clone.git('revert', '--no-edit', '-m', '1', 'HEAD');
    clone.publish();
    next();
  });
  const { statuses, results } = await world.cycle();
  expect([tally(statuses), results[0].stopped]).toEqual([{ verified: 1, skipped: 4 }, 'its merge was reverted']);
});

test('an outage of the target before the claim spends no approval', async () => {
  const world = await contactsWorld();
  await world.approve((await world.propose()).plan);
  world.crm.intercept((_, response) => response.status(500).json({}));
  expect([(await world.apply()).code, (await world.apply({ args: ['--only-new'] })).code]).toEqual([1, 0]);
  world.crm.intercept();
  expect((await world.apply()).statuses).toEqual(['verified']);
  expect(
    (await world.log()).lines.filter(({ event }) => event === 'refusal').map(({ detail }) => detail.split(':')[0]),
  ).toEqual(['cannot-run', 'cleared']);
});

test('three merges and one run give three results, in order', async () => {
  const evidence = { customers: { type: 'input', schema: { type: 'array' } } };
  const world = await contactsWorld({ live: [], spec: { evidence, allow: { create: {} } } });
  for (const contact of [CY, ADA, BEN]) {
    world.write({ 'request.json': JSON.stringify([contact]) });
    await world.approve((await world.propose('--input', 'request.json')).plan);
  }
  expect((await world.apply({ cwd: world.clone({ shallow: true }) })).results).toHaveLength(3);
  expect(world.crm.contacts()).toMatchObject([CY, ADA, BEN]);
});

test('a merged plan whose spec is gone is reported', async () => {
  const world = await contactsWorld();
  await world.approve((await world.propose()).plan);
  const clone = tamperer(world, 'main');
  clone.git('rm', 'specs/contacts.yaml');
  clone.commit({});
  clone.publish();
  expect(await world.apply()).toMatchObject({ code: 3, codes: ['spec-gone'] });
  expect(world.crm.writes()).toEqual([]);
});
