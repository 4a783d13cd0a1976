import { expect, test } from 'vitest';
import { ADA, BEN, CY, contactsSpec, contactsWorld } from '../support/contacts.ts';
import { gitHubHost } from '../support/hosts/github.ts';

// Each of these has gone wrong in another tool of this kind. The parts have their own tests; here they work together.

test('no delete follows from evidence that is empty or an error, and no create from a list in part', async () => {
  const specs = {
    header: { evidence: { customers: { type: 'csv', path: 'header.csv' } } },
    yaml: { evidence: { customers: { type: 'yaml', path: 'empty.yaml' } } },
    error: { evidence: { customers: { type: 'json', path: 'error.json' } } },
    paged: { target: { list: { get: '/contacts?_page=1&_limit=2', items: 'body', paging: { type: 'link' } } } },
  };
  const files = Object.entries(specs).map(([name, spec]) => [`specs/${name}.yaml`, contactsSpec(spec)]);
  const evidence = { 'header.csv': 'email,name,seats\n', 'empty.yaml': '[]', 'error.json': '{"error": "x"}' };
  const all = [ADA, BEN, CY];
  const world = await contactsWorld({ live: all, wanted: all, files: { ...Object.fromEntries(files), ...evidence } });
  const expectNoPlan = async (spec, code, why) => {
    const run = await world.plan(spec);
    expect(run, run.output).toMatchObject({ code, operations: [], output: expect.stringMatching(why) });
  };
  await expectNoPlan('header', 3, /empty-evidence/);
  await expectNoPlan('yaml', 3, /empty-evidence/);
  await expectNoPlan('error', 2, /list/);
  await expectNoPlan('paged', 0, /paged/);
  world.crm.intercept((_, response) => response.json({ error: 'x' }));
  await expectNoPlan('contacts', 1, /it says: x/);
  world.crm.intercept((_, response) => response.links({ next: `${world.crm.url}/contacts?page=2` }).json([]));
  await expectNoPlan('contacts', 1, /read already/);
  expect(world.crm.writes()).toEqual([]);
});

test("codes arrive as typed, by a PUT that keeps the rest, and the target's own spelling is no difference", async () => {
  const spec = {
    evidence: { csv: { type: 'csv', path: 'a.csv' }, yaml: { type: 'yaml', path: 'b.yaml' } },
    records: {
      from: 'csv + yaml',
      fields: {
        email: 'row.email',
        zip: 'row.zip',
        code: 'row.code',
        country: 'row.country',
        tags: { value: '["vip", "eu"]', type: 'set' },
        seen: { value: '"2026-06-01T15:00Z"', type: 'datetime' },
      },
    },
    target: { update: { put: '/contacts/{id}', omit: ['type'] } },
  };
  const files = {
    'a.csv': `email,zip,code,country\n${ADA.email},01067,1e5,NO\n`,
    'b.yaml': `- { email: ${BEN.email}, zip: 01067, code: 1e5, country: NO }\n`,
  };
  const live = [ADA, BEN].map(({ email }) => ({ email, version: 7, type: 'person', owner: 'sales' }));
  const world = await contactsWorld({ spec, files, live });
  world.crm.intercept(({ method, body }, response, next) => {
    if (method !== 'PUT') return next();
    if (body.version !== 7 || 'type' in body) return response.sendStatus(422);
    const seen = new Date(Date.parse(body.seen) - 4 * 3_600_000).toISOString().replace('Z', '-04:00');
    Object.assign(body, { tags: body.tags.toSorted().reverse(), seen, version: 8, updated_at: 'now' });
    next();
  });
  expect(await world.cycle()).toMatchObject({ code: 0, statuses: ['verified', 'verified'] });
  const stored = { zip: '01067', code: '1e5', country: 'NO', owner: 'sales', seen: '2026-06-01T11:00:00.000-04:00' };
  expect(world.crm.contacts()).toMatchObject([stored, stored]);
  expect(await world.plan()).toMatchObject({ code: 0, operations: [], leftOut: [] });
});

test('2,000 updates and one delete open a pull request that shows the delete', async () => {
  const many = Array.from({ length: 2000 }, (_, index) => ({ ...ADA, email: `${index}@example.com` }));
  const wanted = many.map((contact) => ({ ...contact, seats: 20 }));
  const world = await contactsWorld({ host: await gitHubHost(), live: [...many, CY], wanted });
  expect((await world.propose()).plan.counts).toMatchObject({ update: 2000, delete: 1 });
  expect(await world.host.pulls()).toMatchObject([{ state: 'open', body: expect.stringContaining('cy@') }]);
});

test('a job that is killed after the second of three creates leaves two verified, one open and no duplicate', async () => {
  const world = await contactsWorld({ live: [], wanted: [ADA, BEN, CY], spec: { target: { concurrency: 1 } } });
  await world.approve((await world.propose()).plan);
  const job = world.exec(['apply'], { cwd: world.clone({ shallow: true }) });
  world.crm.intercept((request, response, next) => {
    if (request.body.email === BEN.email) response.end = () => job.child.kill('SIGKILL');
    next();
  });
  expect((await job).code).toBeNull();
  world.crm.intercept();

  // On plain git too, successors that start at once take turns.
  world.clock.advance('10m');
  const runs = await Promise.all([world.root, world.clone({ shallow: true })].map((cwd) => world.apply({ cwd })));
  expect(runs.flatMap(({ statuses }) => statuses)).toEqual(['verified', 'verified', 'unknown']);
  expect(runs.map(({ code }) => code).sort()).toEqual([0, 4]);
  expect(world.crm.writes().map(({ body }) => body.email)).toEqual([ADA.email, BEN.email]);
  expect((await world.plan()).operations).toMatchObject([{ key: CY.email, note: expect.stringContaining('unknown') }]);
});

test('on plain git, a plan that two clones apply at once, and then a third, is written once', async () => {
  const world = await contactsWorld({ wanted: [ADA, BEN] });
  await world.approve((await world.propose()).plan);
  const apply = () => world.apply({ cwd: world.clone({ shallow: true }) });
  const runs = [...(await Promise.all([apply(), apply()])), await apply()];
  expect(runs.flatMap(({ statuses }) => statuses)).toEqual(['verified']);
  expect([runs.map(({ code }) => code), world.crm.writes().length]).toEqual([[0, 0, 0], 1]);
});
