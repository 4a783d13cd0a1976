import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readTree, scratchFolder, writeTree } from '../adapters/files/support.ts';
import { Clone } from '../support/clone.ts';
import { createWorld } from '../support/world.ts';
import { startGitea } from './servers/gitea.ts';

const EXAMPLE = 'specs/examples/publish';
const shipped = readTree(join(import.meta.dirname, '../..', EXAMPLE));
const THEIRS = { 'imprint.md': 'Put here by someone else.\n' };

/** A repository with the example, whose first plan is approved. */
async function worldWith(spec, env) {
  const files = Object.fromEntries(Object.entries(shipped).map(([path, text]) => [`${EXAMPLE}/${path}`, text]));
  const world = await createWorld({ files: { ...files, 'specs/publish.yaml': shipped[spec] }, env });
  await world.approve((await world.propose()).plan);
  return world;
}

/** Applies the first plan; then edits one, removes one and adds one; then undoes that. */
async function publishEditAndUndo(world, site) {
  const hours = shipped['pages/guides/hours.md'];
  const first = {
    ...THEIRS,
    'index.md': shipped['pages/index.md'],
    'guides/hours.md': hours.slice(hours.indexOf('# Opening hours')),
    'guides/returns.md': shipped['pages/guides/returns.md'],
  };
  const published = await world.apply();
  expect(published.statuses, published.output).toEqual(['verified', 'verified', 'verified']);
  expect(site()).toEqual(first);

  rmSync(join(world.root, EXAMPLE, 'pages/guides/returns.md'));
  world.write({
    [`${EXAMPLE}/pages/guides/hours.md`]: hours.replace('17:00', '18:00'),
    [`${EXAMPLE}/pages/guides/prices.md`]: '# Prices\n',
  });
  const { plan } = await world.propose();
  expect(plan.counts).toMatchObject({ delete: 1, create: 1, update: 1 });
  world.git('fetch', 'origin', plan.branch);
  const review = world.git('show', `FETCH_HEAD:${plan.folder}/review.md`);
  expect(review).toMatch(/^- ?We answer from 9:00 to 17:00.*\n\+ ?We answer from 9:00 to 18:00/m);
  expect(site()).toEqual(first);

  await world.approve(plan);
  expect((await world.apply()).statuses).toEqual(['verified', 'verified', 'verified']);
  expect(site()).toEqual({
    ...THEIRS,
    'index.md': first['index.md'],
    'guides/hours.md': first['guides/hours.md'].replace('17:00', '18:00'),
    'guides/prices.md': '# Prices\n',
  });
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });

  expect((await world.undo(plan.id)).statuses).toEqual(['verified', 'verified', 'verified']);
  expect(site()).toEqual(first);
  // The evidence still asks for what was undone, and the next run does not simply do it again.
  expect(await world.propose()).toMatchObject({ code: 0, plans: [] });
}

test('publishes to a folder, and keeps what it deletes in the quarantine', async () => {
  const folder = scratchFolder();
  writeTree(folder, THEIRS);
  const entries = (kept) =>
    Object.entries(readTree(folder)).filter(([path]) => path.startsWith('.writepath-') === kept);
  await publishEditAndUndo(await worldWith('spec.yaml', { SITE_FOLDER: folder }), () =>
    Object.fromEntries(entries(false)),
  );
  expect(entries(true).map(([, text]) => text)).toContain(shipped['pages/guides/returns.md']);
});

test('publishes to a branch on Gitea, one commit for each plan, with a token that only reads for planning', async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const { remote, remoteAs } = await gitea.createRepository();
  const token = async (scope) => {
    const headers = {
      authorization: `Basic ${btoa(`bot:${gitea.users.bot.password}`)}`,
      'content-type': 'application/json',
    };
    const body = JSON.stringify({ name: scope, scopes: [scope] });
    return (await (await fetch(`${gitea.url}/api/v1/users/bot/tokens`, { method: 'POST', headers, body })).json()).sha1;
  };
  const [read, write] = [await token('read:repository'), await token('write:repository')];
  const theirs = new Clone(scratchFolder(), remoteAs('owner'));
  theirs.push({ 'handbook/imprint.md': THEIRS['imprint.md'] }, 'pages');
  function site() {
    theirs.visit('pages');
    return readTree(join(theirs.folder, 'handbook'));
  }

  const world = await worldWith('branch.yaml', { SITE_URL: remote, SITE_READ_TOKEN: read, SITE_WRITE_TOKEN: write });
  expect(await world.apply({ env: { SITE_WRITE_TOKEN: read } })).toMatchObject({ code: 3, codes: ['no-permission'] });
  expect(site()).toEqual(THEIRS);

  await publishEditAndUndo(world, site);
  expect(theirs.git('rev-list', '--count', 'HEAD')).toBe('4');
});
