import { createHash, createPublicKey, verify } from 'node:crypto';
import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../support/contacts.ts';
import { KEYS } from '../support/world.ts';

test('the built command takes a plan from the dry run to a verified write, once', async () => {
  const world = await contactsWorld({ live: [ADA, BEN], wanted: [{ ...ADA, seats: 20 }, CY] });
  const keyless = { WRITEPATH_PLAN_KEY: '', WRITEPATH_APPLY_KEY: '' };
  const dry = await world.exec(['plan'], { env: { ...keyless, CRM_WRITE_TOKEN: '' } });
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ben@example.com[\s\S]*cy@example.com[\s\S]*Ada/),
  });

  const proposed = await world.exec(['propose', '--json'], { env: { WRITEPATH_APPLY_KEY: '', CRM_WRITE_TOKEN: '' } });
  const [plan] = proposed.json.specs[0].plans;
  expect(plan.counts).toEqual({ create: 1, update: 1, delete: 1, append: 0 });
  expect(await world.exec(['apply'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Not approved: 1 plan'),
  });

  world.git('config', 'user.name', 'Alice');
  world.git('config', 'user.email', 'alice@example.com');
  const approve = ['approve', plan.id.slice(0, 6), '--signing-key', world.host.keyOf('alice')];
  expect(await world.exec(approve, { env: keyless })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--confirm-deletes 1'),
  });
  expect(await world.exec([...approve, '--confirm-deletes', '1'], { env: keyless })).toMatchObject({ code: 0 });
  expect(world.crm.writes()).toEqual([]);

  const job = { cwd: world.clone({ shallow: true }), env: { WRITEPATH_PLAN_KEY: '' } };
  expect(await world.exec(['apply'], job)).toMatchObject({ code: 0, stdout: expect.stringContaining('3 verified') });
  expect(world.crm.contacts()).toMatchObject([{ ...ADA, seats: 20 }, CY]);
  expect(await world.exec(['apply'], job)).toMatchObject({ code: 0, stdout: 'Nothing to apply.\n' });
  expect(world.crm.writes()).toHaveLength(3);
  expect(await world.show(plan.id)).toMatchObject({ state: 'verified' });
  expect((await world.plan()).operations).toEqual([]);
});

test("a plan's id is its hash, and its envelope checks out as plain DSSE", async () => {
  const world = await contactsWorld();
  const { plan } = await world.propose();
  const file = (name) => world.git('show', `origin/${plan.branch}:${plan.folder}/${name}`);
  world.git('fetch');
  const hash = createHash('sha256').update(file('plan.json')).digest('hex');
  expect(hash.slice(0, 32)).toBe(plan.id);

  const { payload, payloadType, signatures } = JSON.parse(file('plan.sig'));
  expect(Buffer.from(payload, 'base64').toString()).toBe(hash);
  const der = Buffer.concat([
    Buffer.from('302a300506032b6570032100', 'hex'),
    Buffer.from(KEYS.plan.publicKey, 'base64'),
  ]);
  const signed = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} 64 ${hash}`);
  expect(
    verify(
      null,
      signed,
      createPublicKey({ key: der, format: 'der', type: 'spki' }),
      Buffer.from(signatures[0].sig, 'base64'),
    ),
  ).toBe(true);
});

test('the reviewed value is sent, though the evidence has changed since', async () => {
  const world = await contactsWorld();
  await world.approve((await world.propose()).plan);
  await world.push({ 'customers.json': JSON.stringify([{ ...ADA, seats: 999 }]) });
  expect((await world.apply()).statuses).toEqual(['verified']);
  expect(world.crm.writes().map(({ body }) => body)).toEqual([{ seats: 20 }]);
});

test("propose and apply leave the user's work tree, index and branch alone", async () => {
  const world = await contactsWorld();
  world.git('checkout', '-b', 'mine');
  world.write({ 'staged.txt': 'staged', 'loose.txt': 'loose' });
  world.git('add', 'staged.txt');
  const look = () => [world.git('status', '--porcelain', '--branch'), world.git('for-each-ref', 'refs/heads')];
  const before = look();
  expect((await world.cycle()).statuses).toEqual(['verified']);
  expect(look()).toEqual(before);
});
