import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serve } from '../adapters/http/support.ts';
import { createWorld } from '../support/world.ts';
import { type Gitea, startGitea } from './servers/gitea.ts';

const sample = (name) => readFileSync(`specs/examples/triage/${name}`, 'utf8');
const [SECURITY_REPORT, PULL_REQUEST] = [3, 4];
const tokens = {};
let gitea: Gitea;

beforeAll(async () => {
  gitea = await startGitea();
  // Exactly the scopes that the example's README asks for.
  const authorization = `Basic ${btoa(`bot:${gitea.users.bot.password}`)}`;
  for (const [name, scopes] of Object.entries({ read: ['read:issue'], write: ['write:issue', 'read:repository'] })) {
    const response = await fetch(`${gitea.url}/api/v1/users/bot/tokens`, {
      method: 'POST',
      headers: { authorization, 'content-type': 'application/json' },
      body: JSON.stringify({ name, scopes }),
    });
    tokens[name] = (await response.json()).sha1;
  }
});
afterAll(() => gitea?.stop());

async function setUp() {
  const { repo, path } = await gitea.createRepository();
  const api = (method, rest, body?) => gitea.api('owner', method, path + rest, body);
  const labels = {};
  for (const name of ['bug', 'duplicate', 'question', 'security', 'ui']) {
    labels[name] = (await api('POST', '/labels', { name, color: '#888888' })).id;
  }
  for (const names of [['ui'], ['question', 'ui'], ['security']]) {
    await api('POST', '/issues', { title: 'A report', labels: names.map((name) => labels[name]) });
  }
  await api('POST', '/contents/a.txt', { content: btoa('a') });
  await api('POST', '/contents/b.txt', { content: btoa('b'), new_branch: 'change' });
  await api('POST', '/pulls', { title: 'A change', head: 'change', base: 'main' });

  const world = await createWorld({
    files: { 'specs/triage.yaml': sample('spec.yaml'), 'specs/comment.yaml': sample('comment.yaml') },
    env: {
      ISSUES_API_URL: `${gitea.url}/api/v1`,
      ISSUES_OWNER: 'owner',
      ISSUES_REPO: repo,
      ISSUES_READ_TOKEN: tokens.read,
      ISSUES_WRITE_TOKEN: tokens.write,
    },
  });
  return {
    world,
    input(spec, request) {
      world.write({ 'input.json': typeof request === 'string' ? sample(request) : JSON.stringify(request) });
      return [spec, '--input', 'input.json'];
    },
    async issue(number) {
      const { state, labels } = await api('GET', `/issues/${number}`);
      return [state, ...labels.map(({ name }) => name).sort()].join(' ');
    },
    comments: async (number) => (await api('GET', `/issues/${number}/comments`)).map(({ body }) => body),
  };
}

test('labels are added unattended, closing waits for approval, and undo reopens', async () => {
  const { world, input, issue } = await setUp();
  const [adding, closing] = JSON.parse(sample('request.json'));

  expect((await world.propose(...input('triage', [adding]))).plan.tier).toBe('notify');
  const { plan } = await world.propose(...input('triage', [closing]));
  expect((await world.apply()).statuses).toEqual(['verified']);
  expect([await issue(1), await issue(2)]).toEqual(['open bug ui', 'open question ui']);

  await world.approve(plan);
  expect(await world.apply()).toMatchObject({ code: 0, statuses: ['verified'] });
  expect(await issue(2)).toBe('closed duplicate ui');
  expect(await world.plan(...input('triage', 'request.json'))).toMatchObject({ code: 0, operations: [] });

  expect(await world.undo(plan.id)).toMatchObject({ code: 0, statuses: ['verified'] });
  expect(await issue(2)).toBe('open question ui');
});

test('a pull request, a security report, a missing issue and an unknown label are refused', async () => {
  const { world, input, issue } = await setUp();
  for (const [request, code] of [
    [{ issue: PULL_REQUEST, state: 'closed' }, 3],
    [{ issue: SECURITY_REPORT, state: 'closed' }, 3],
    [{ issue: 99, add: ['bug'] }, 3],
    [{ issue: 1, add: ['bgu'] }, 2],
  ]) {
    const proposed = await world.run(['propose', ...input('triage', [{ ...request, why: 'A test.' }])]);
    expect(proposed.code, proposed.output).toBe(code);
  }
  expect((await world.apply()).outcomes).toEqual([]);
  expect(await Promise.all([1, SECURITY_REPORT, PULL_REQUEST].map(issue))).toEqual([
    'open ui',
    'open security',
    'open',
  ]);
});

test('a comment is posted once, and never on a pull request', async () => {
  const { world, input, comments } = await setUp();
  const [{ text }] = JSON.parse(sample('comments.json'));

  expect(await world.cycle(...input('comment', 'comments.json'))).toMatchObject({ code: 0, statuses: ['verified'] });
  expect(await comments(2)).toEqual([expect.stringContaining(text)]);
  expect(await world.plan(...input('comment', 'comments.json'))).toMatchObject({ code: 0, operations: [] });

  const refused = await world.cycle(...input('comment', [{ issue: PULL_REQUEST, ref: 'drop', text: '/drop all' }]));
  expect(refused.outcomes).toMatchObject([
    { status: 'failed', reason: expect.stringContaining('it is a pull request') },
  ]);
  expect(await comments(PULL_REQUEST)).toEqual([]);
});

test('a comment whose answer is lost is found by its mark', async () => {
  const { world, input, comments } = await setUp();
  const relay = await serve(async ({ method, url, headers: { authorization }, text, socket }) => {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(gitea.url + url, { method, headers, body: text || undefined });
    return method === 'POST' ? void socket.destroy() : { status: response.status, text: await response.text() };
  });
  world.env.ISSUES_API_URL = `${relay.url}/api/v1`;

  expect(await world.cycle(...input('comment', 'comments.json'))).toMatchObject({ code: 0, statuses: ['verified'] });
  expect(await comments(2)).toHaveLength(1);
});
