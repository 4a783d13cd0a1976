import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { GIT_ENV } from '../../support/git.ts';

/** Serves a bare repository over git's smart HTTP. Any listed token may fetch; only `write` may push. */
export async function serveGit(repository, tokens, atEnd = onTestFinished) {
  const requests = [];
  const server = createServer((request, response) => {
    const [, token] = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':');
    const service = request.url.includes('receive-pack') ? 'receive-pack' : 'upload-pack';
    requests.push({ path: request.url, service, token });
    if (request.url.startsWith('/moved')) {
      return response.writeHead(302, { location: request.url.replace('/moved', '/site') }).end();
    }
    const allowed = token === tokens.write || (token === tokens.read && service === 'upload-pack');
    if (!allowed) return response.writeHead(403).end();

    const opening = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-${service}-${opening ? 'advertisement' : 'result'}`);
    const line = `# service=git-${service}\n`;
    if (opening) response.write(`${(line.length + 4).toString(16).padStart(4, '0')}${line}0000`);
    const flags = ['--stateless-rpc', ...(opening ? ['--advertise-refs'] : [])];
    const git = spawn('git', [service, ...flags, repository], { env: GIT_ENV });
    request.pipe(git.stdin.on('error', () => {}));
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => void server.close());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}
