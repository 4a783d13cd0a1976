import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { PLAN_FILES } from '../../runner/model/layout.ts';
import { Clone } from '../support/clone.ts';
import { hashOf, vouchesFor } from '../support/dsse.ts';
import { bareRepository, gitIn, scratchFolder } from '../support/git.ts';
import { World } from '../support/world.ts';
import { keyOf, served, VECTORS } from './archive.ts';

function plansIn(folder) {
  const plans = readdirSync(join(VECTORS, folder)).map((name) => {
    const files = Object.fromEntries(PLAN_FILES.map((file) => [file, readFileSync(join(VECTORS, folder, name, file))]));
    const plan = JSON.parse(files['plan.json']);
    const id = hashOf(files['plan.json']).slice(0, 32);
    return [name, { id, plan, files, folder: `plans/${plan.spec.name}/${plan.createdAt.slice(0, 7)}/${id}` }];
  });
  return Object.fromEntries(plans);
}

const plans = plansIn('plans');

/** The kept repository, a minute after its last plan. Only a run that writes needs it under its own name. */
async function restored({ writes = false } = {}) {
  const folder = scratchFolder();
  const bare = bareRepository(join(folder, 'remote.git'));
  gitIn(bare, ['fetch', join(VECTORS, 'repository.bundle'), 'refs/heads/*:refs/heads/*']);
  const ownerRemote = pathToFileURL(bare).href;
  const host = { ownerRemote, ...(await served(bare)), stop: () => rmSync(folder, { recursive: true }) };
  const world = new World(writes ? host : { ...host, remote: ownerRemote }, {});
  onTestFinished(() => world.close());
  world.root = world.clone();
  world.clock.ahead = Date.parse(plans.sealed.plan.createdAt) + 60_000 - Date.now();
  return Object.assign(world, { bare });
}

test('show, log and status read the kept ledgers', async () => {
  const world = await restored();
  const states = { approved: 'verified', unattended: 'verified', sealed: 'verified' };
  for (const [name, { id, plan }] of Object.entries(plans))
    expect(await world.show(id), name).toMatchObject({ state: states[name] ?? name, plan });
  expect(JSON.stringify(await world.show(plans.sealed.id))).not.toContain('sesame');
  const revealed = await world.show(plans.sealed.id, '--reveal');
  expect(revealed.outcomes).toMatchObject([{ after: { content: 'open sesame' } }]);

  const { lines, tampering } = await world.log();
  const writes = lines.flatMap(({ approver, outcome }) => (outcome ? [[outcome.op, outcome.key, approver]] : []));
  expect(tampering).toEqual([]);
  expect(writes).toEqual([
    ['create', 'hours.md', 'alice'],
    ['create', 'préavis.md', 'alice'],
    ['update', 'hours.md', undefined],
    ['create', 'door.txt', 'alice'],
  ]);
  const { specs } = (await world.run(['status', '--json'])).json;
  expect(specs.map(({ spec, waiting }) => [spec, waiting])).toEqual([
    ['codes', {}],
    ['pages', { [plans.pending.id]: { state: 'pending' } }],
  ]);

  for (const what of ['changed', 'removed', 'forged']) {
    gitIn(world.bare, ['branch', '--force', 'writepath/ledger/codes', `tampered/${what}`]);
    expect(await world.run(['log', 'codes', '--json'])).toMatchObject({ code: 3, json: { tampering: [{ what }] } });
  }
});

test('another implementation accepts the signatures of the plans and of a ledger', async () => {
  for (const { files } of Object.values(plans))
    expect(vouchesFor(JSON.parse(files['plan.sig']), files['plan.json'], keyOf('plan').publicKey)).toBe(true);
  const world = await restored();
  world.git('checkout', 'writepath/ledger/codes');
  const paths = world.git('ls-files', '*.json', ':!*/plan.json').split('\n');
  expect(paths.join()).toMatch(/claim.*result.*proposal.*summary/);
  for (const path of paths) {
    const text = readFileSync(join(world.root, path), 'utf8');
    const { publicKey } = keyOf(path.includes('/plan-') ? 'plan' : 'apply');
    expect(vouchesFor(JSON.parse(text).envelope, text.split('\n')[1], publicKey), path).toBe(true);
  }
});

test('each invalid plan gets the refusal that its folder names, and nothing is claimed', async () => {
  const world = await restored({ writes: true });
  // The sound plan passes every check that the others fail, and is refused only for the way it came.
  const all = Object.entries({ ...plansIn('invalid'), 'not-merged.sound': plans.pending });
  const files = all.flatMap(([, { folder, files }]) => PLAN_FILES.map((name) => [`${folder}/${name}`, files[name]]));
  new Clone(join(world.folder, 'pusher'), world.host.ownerRemote).push(Object.fromEntries(files));

  const { refusals, results, output } = await world.apply();
  const codeOf = ({ id }) => refusals.find(({ plan }) => plan === id)?.code;
  expect(
    all.map(([name, plan]) => [name, codeOf(plan)]),
    output,
  ).toEqual(all.map(([name]) => [name, name.split('.')[0]]));
  expect([results, world.git('status', '--porcelain')]).toEqual([[], '']);
});
