import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const NOBODY = 65534;

/** Options that run a program as an ordinary user, since some refuse root. */
export const unprivileged = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function serverFolder(name: string) {
  const folder = mkdtempSync(join(tmpdir(), `writepath-${name}-`));
  if (unprivileged) chownSync(folder, NOBODY, NOBODY);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function accepts(port: number) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
}

/** Starts a program and waits until `ready` stops throwing. The result ends it and removes its folder. */
export async function startDaemon(command: string[], folder: string, ready: () => Promise<unknown>, user?: object) {
  const child = spawn(command[0], command.slice(1), { cwd: folder, ...user });
  let log = '';
  let ended = false;
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  const end = once(child, 'exit')
    .catch((error) => (log += error.message))
    .then(() => (ended = true));
  const stop = async () => {
    child.kill('SIGINT');
    await end;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };

  for (let tries = 0; !ended && tries < 600; tries++) {
    try {
      await ready();
      return stop;
    } catch {
      await setTimeout(100);
    }
  }
  await stop();
  throw new Error(`${command[0]} did not start:\n${log}`);
}
