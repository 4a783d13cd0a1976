import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { startGitea } from './servers/gitea.ts';
import { startRedmine } from './servers/redmine.ts';

// Resources that no example covers, so that the `http` target is not fitted to the examples alone.
const spec = (name) => readFileSync(new URL(`specs/${name}.yaml`, import.meta.url), 'utf8');
const csv = (...lines) => ({ 'rows.csv': lines.join('\n') });

test("Gitea's milestones: a cleared due date is caught and repaired, and undo keeps it", async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const { path } = await gitea.createRepository();
  const roadmap = (state) => csv('Title,Due,State', `v1,2027-02-01,${state}`, 'Backlog,,open');
  const world = await createWorld({
    files: { 'specs/milestones.yaml': spec('milestones').replace(/ +body: .*\n/, ''), ...roadmap('open') },
    env: {
      REPOSITORY_API: `${gitea.url}/api/v1${path}`,
      READ_TOKEN: gitea.users.bob.token,
      WRITE_TOKEN: gitea.users.alice.token,
    },
  });
  const first = () => gitea.api('owner', 'GET', `${path}/milestones/v1`);
  const due_on = expect.stringMatching(/^2027-02-01/);
  expect((await world.cycle()).statuses).toEqual(['verified', 'verified']);

  world.write(roadmap('closed'));
  expect((await world.cycle()).outcomes).toMatchObject([{ status: 'mismatch', read: { due_on: null } }]);
  await world.push({ 'specs/milestones.yaml': spec('milestones') });
  expect((await world.cycle()).outcomes).toMatchObject([{ status: 'verified', changed: ['due_on'] }]);

  world.write(roadmap('open'));
  const { id } = await world.cycle();
  expect(await first()).toMatchObject({ state: 'open', due_on });
  expect((await world.undo(id)).statuses).toEqual(['verified']);
  expect(await first()).toMatchObject({ state: 'closed', due_on });
});

test("Redmine's issues: create, change, leave a correction alone, delete and undo", async () => {
  const redmine = await startRedmine();
  onTestFinished(redmine.stop);
  const tasks = (...rows) => csv('Subject,Details,Priority', ...rows);
  const world = await createWorld({
    files: { 'specs/issues.yaml': spec('issues'), ...tasks('Audit,,Normal', 'Renew,"Two\nlines",High') },
    env: { REDMINE_URL: redmine.url, READ_TOKEN: redmine.users.reader.key, WRITE_TOKEN: redmine.users.worker.key },
  });
  const issues = async () =>
    (await redmine.request('reader', 'GET', '/issues.json?sort=id')).issues.map(
      ({ subject, description, priority }) => [subject, description, priority.name],
    );
  expect((await world.cycle()).statuses).toEqual(['verified', 'verified']);

  await redmine.request('colleague', 'PUT', '/issues/2.json', { issue: { priority_id: 1 } });
  world.write(tasks('Renew,Yearly,High'));
  const { id, statuses } = await world.cycle();
  expect([statuses, await issues()]).toEqual([['verified', 'verified'], [['Renew', 'Yearly', 'Low']]]);

  expect((await world.undo(id)).statuses).toEqual(['verified', 'verified']);
  expect(await issues()).toEqual([
    ['Renew', 'Two\r\nlines', 'Low'],
    ['Audit', '', 'Normal'],
  ]);
});
