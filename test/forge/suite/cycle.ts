import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsWorld } from '../../support/contacts.ts';

const LEDGER = 'writepath/ledger/contacts';

/** The bot has proposed one update and one create on this host. */
export async function proposed(host) {
  const world = await contactsWorld({ host, live: [ADA], wanted: [{ ...ADA, seats: 20 }, BEN] });
  const { plan, code, output } = await world.propose();
  expect(code, output).toBe(0);
  return {
    world,
    plan,
    crm: world.crm,
    apply: () => world.apply({ cwd: world.clone({ shallow: true }) }),
    /** The entries' text, read from the remote by git alone. */
    ledger() {
      world.git('fetch', host.ownerRemote, LEDGER);
      return world.git('grep', '-h', '', 'FETCH_HEAD', '--', `${plan.folder}/*.json`);
    },
    comments: async () => (await host.comments(plan.branch)).filter(({ author }) => author === host.runner),
  };
}

/** The whole job through the command line, on a forge with a server. */
export function wholeCycle(makeHost) {
  test.each(['merge', 'squash', 'rebase'])('a %s is written once, verified, recorded and announced', async (method) => {
    const host = await makeHost();
    const { crm, plan, apply, ledger, comments } = await proposed(host);
    expect(await host.pulls()).toMatchObject([{ state: 'open', body: expect.stringContaining('review.md') }]);
    expect(await host.reviewers(plan.branch)).toHaveLength(2);
    expect(crm.writes()).toEqual([]);

    await host.push({ 'notes.md': 'The default branch moves on.' });
    await host.merge(plan.branch, { method });
    await host.deleteBranch(plan.branch);
    const applied = await apply();
    expect(applied, applied.output).toMatchObject({ code: 0, statuses: ['verified', 'verified'] });
    expect(crm.contacts()).toMatchObject([{ ...ADA, seats: 20 }, BEN]);
    expect(ledger()).toMatch(/"verified"/);
    expect(ledger()).toMatch(/"alice"/);

    expect(await apply()).toMatchObject({ code: 0, statuses: [] });
    expect(crm.writes()).toHaveLength(2);
    expect(await comments()).toMatchObject([{ body: expect.stringMatching(/verified/i) }]);
  });

  test.each([
    ['a merge by the bot', 'not-an-approver', (host, { branch }) => host.merge(branch, { as: 'bot' })],
    ['a merge by an unlisted account', 'not-an-approver', (host, { branch }) => host.merge(branch, { as: 'outsider' })],
    ['a direct push', 'not-merged', (host, { branch }) => host.pushDirectly(branch)],
    ['an edited plan', 'bad-signature', mergeEdited],
  ])('%s writes nothing and leaves the refusal %s', async (_, code, land) => {
    const host = await makeHost();
    const { world, crm, plan, apply, ledger, comments } = await proposed(host);
    await land(host, plan, world);
    const applied = await apply();
    expect(applied, applied.output).toMatchObject({ code: 3, codes: [code] });
    expect(crm.writes()).toEqual([]);
    expect(ledger()).toContain(`"${code}"`);
    expect(await comments()).toMatchObject([{ body: expect.stringContaining(code) }]);
  });

  test('a merge, a squash and a rebase, and one run after the last, give three results in order', async () => {
    const evidence = { customers: { type: 'input', schema: { type: 'array' } } };
    const world = await contactsWorld({ host: await makeHost(), live: [], spec: { evidence, allow: { create: {} } } });
    const plans = [];
    for (const contact of [ADA, BEN, CY]) {
      world.write({ 'request.json': JSON.stringify([contact]) });
      plans.push((await world.propose('--input', 'request.json')).plans.find(({ isNew }) => isNew));
    }
    for (const method of ['merge', 'squash', 'rebase']) await world.approve(plans.pop(), { method });
    const applied = await world.apply({ cwd: world.clone({ shallow: true }) });
    expect(applied, applied.output).toMatchObject({ code: 0, statuses: ['verified', 'verified', 'verified'] });
    expect(world.crm.contacts()).toMatchObject([CY, BEN, ADA]);
  });

  test('eight applies racing from separate clones write once', async () => {
    const host = await makeHost();
    const { world, crm, plan, comments } = await proposed(host);
    await host.merge(plan.branch);
    const clones = Array.from({ length: 8 }, () => world.clone({ shallow: true }));
    const runs = await Promise.all(clones.map((cwd) => world.apply({ cwd })));
    expect(
      crm
        .writes()
        .map(({ method }) => method)
        .sort(),
    ).toEqual(['PATCH', 'POST']);
    expect(runs.flatMap(({ statuses }) => statuses)).toEqual(['verified', 'verified']);
    expect(runs.filter(({ code }) => code !== 0).map(({ output }) => output)).toEqual([]);
    expect((await comments()).map(({ body }) => body)).toContainEqual(expect.stringMatching(/verified/i));
  });
}

async function mergeEdited(host, { branch, folder }, world) {
  world.git('fetch', host.ownerRemote, branch);
  const plan = world.git('show', `FETCH_HEAD:${folder}/plan.json`);
  await host.push({ [`${folder}/plan.json`]: plan.replaceAll(BEN.email, CY.email) }, branch);
  await host.merge(branch);
}
