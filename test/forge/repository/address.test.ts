import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { openClient } from '../../../runner/forge/client.ts';
import { parseRemote, repositoryName } from '../../../runner/forge/repository/address.ts';
import { Git } from '../../../runner/forge/repository/git.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { GIT_ENV } from '../../support/git.ts';
import { workbench } from './workbench.ts';

const parse = (remote) => parseRemote(remote, '/home/sample/clone', new Environment({}));

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.each([
  'https://example.com/acme/ops',
  'https://user:p%40ss@Example.com:8443/Acme/Ops.git/',
  'git@example.com:acme/ops.git',
  'example.com:/acme/ops',
  'ssh://git@example.com:2222/acme/ops.git',
])('%s is example.com/acme/ops', (remote) => {
  expect(repositoryName(parse(remote))).toBe('example.com/acme/ops');
});

test.each(['../Our ops.git', '/home/sample/Our ops/.git', 'file:///home/sample/Our%20ops.git/'])(
  '%s is one path',
  (remote) => {
    expect(repositoryName(parse(remote))).toBe('/home/sample/Our ops');
  },
);

test.each([
  ['github', 'git@github.com:acme/ops.git', 'https://api.github.com'],
  ['github', 'ssh://git@ssh.github.com:443/acme/ops.git', 'https://api.github.com'],
  ['github', 'https://acme.ghe.com/acme/ops', 'https://api.acme.ghe.com'],
  ['github', 'https://git.example.com/acme/ops.git', 'https://git.example.com/api/v3'],
  ['gitea', 'http://example.com:3000/gitea/acme/ops.git', 'http://example.com:3000/gitea/api/v1'],
  ['gitea', 'ssh://git@example.com:2222/acme/ops.git', 'https://example.com/api/v1'],
])('the API of %s at %s is %s', async (type, remote, baseUrl) => {
  const client = await openClient({ type }, { url: async () => parse(remote) }, new Environment({}));
  expect([client.owner, client.repo, client.octokit.request.endpoint.DEFAULTS.baseUrl]).toEqual([
    'acme',
    'ops',
    baseUrl,
  ]);
});

test('the token replaces a stored header, follows no redirect, and stays out of errors', async () => {
  const { person, open } = await workbench();
  const seen = [];
  const elsewhere = await listen((_, response) => response.end(void seen.push('elsewhere')));
  const origin = await listen(({ url, headersDistinct: { authorization } }, response) => {
    seen.push(...authorization);
    if (url.startsWith('/moved')) response.writeHead(302, { location: elsewhere + url }).end();
    else response.writeHead(403, { 'content-type': 'text/plain' }).end(`no: ${authorization} sample-token`);
  });
  person.git('config', `http.${origin}/.extraHeader`, 'Authorization: Basic stored');
  const header = `Basic ${btoa('x-access-token:sample-token')}`;
  const messages = [];
  for (const path of ['moved', 'echo']) {
    person.git('remote', 'set-url', 'origin', `${origin}/${path}.git`);
    const repository = await open(person.folder, { WRITEPATH_FORGE_TOKEN: 'sample-token', GITHUB_TOKEN: 'unused' });
    messages.push(await repository.fetch().catch(({ message }) => message));
  }
  expect(seen).toEqual([header, header]);
  expect(messages).toEqual([
    expect.stringContaining('302'),
    expect.stringMatching(/no: Basic \[secret\]=* \[secret\]/),
  ]);
});

test('a remote that never answers is given up', async () => {
  const { folder } = await workbench();
  const git = new Git(folder, new Environment(GIT_ENV));
  const result = await git.attempt(['ls-remote', `${await listen(() => {})}/ops.git`], { patience: 200 });
  expect(result).toMatchObject({ ok: false, stderr: 'the remote stopped answering' });
});
