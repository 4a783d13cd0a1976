import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { GIT_ENV } from '../../support/git.ts';
import { type Fault, type Network, strikesAfter } from './network.ts';

const packet = (text) => (text.length + 4).toString(16).padStart(4, '0') + text;

/** Serves a bare repository by git's own protocol and programs, through the network. Gives the remote's address. */
export async function serveGit(network: Network, bare: string, path: string) {
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => undefined);
    void network.track(converse(network, bare, socket));
  });
  return `git://${await network.listen(server)}/${path}`;
}

/** What the client says: its greeting, then each message up to a flush packet, and a pack as it comes. */
async function* messagesFrom(socket) {
  let [bytes, end, isGreeting, isPack] = [Buffer.alloc(0), 0, true, false];
  try {
    for await (const chunk of socket) {
      bytes = Buffer.concat([bytes, chunk]);
      while (!isPack && end + 4 <= bytes.length) {
        const head = bytes.toString('latin1', end, end + 4);
        const length = Number.parseInt(head, 16);
        isPack = head === 'PACK';
        if (isPack || end + length > bytes.length) break;
        end += Math.max(length, 4);
        if (length > 0 && !isGreeting) continue;
        yield bytes.subarray(0, end);
        [bytes, end, isGreeting] = [bytes.subarray(end), 0, false];
      }
      if (!isPack) continue;
      yield bytes;
      bytes = Buffer.alloc(0);
    }
  } catch (error) {
    if (!socket.destroyed) throw error;
  }
}

async function converse(network, bare, socket) {
  const messages = messagesFrom(socket);
  const greeting = (await messages.next()).value?.toString();
  if (!greeting) return;
  const isPush = greeting.includes('git-receive-pack');
  const git = spawn('git', ['-c', 'receive.autoGc=false', isPush ? 'receive-pack' : 'upload-pack', bare], {
    env: { ...GIT_ENV, GIT_PROTOCOL: /version=\d/.exec(greeting)?.[0] },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  git.stdin.on('error', () => undefined);
  let fault: Fault | undefined;
  const held = [];

  const strike = async () => {
    const answer = Buffer.concat(held);
    await fault.first?.();
    if (fault.kind.startsWith('reset')) socket.destroy();
    else if (fault.kind === 'cut-off') socket.end(answer.subarray(0, answer.length / 2));
    else if (fault.kind === 'wrong-body') socket.end(fault.body);
    else if (fault.kind.startsWith('timeout')) network.unanswered.add(socket);
    else socket.end(packet('ERR the server is busy'));
  };
  git.stdout.on('data', (chunk) => {
    if (!fault?.kind) socket.write(chunk);
    else if (held.push(chunk) === 1 && !isPush && strikesAfter(fault)) void strike();
  });
  // A push has had its effect only when the program ends.
  const ended = once(git, 'close').then(() => (fault?.kind ? isPush && strikesAfter(fault) && strike() : socket.end()));

  const late = [];
  let isPack = false;
  for await (const message of messages) {
    const step = isPack || fault?.kind ? undefined : stepIn(message.toString());
    if (step) {
      isPack = isPush;
      fault = network.meet(step);
      if (!fault?.kind) await fault?.first?.();
      // The client is dropped once it has sent its pack, and the push lands while it is finding out what happened.
      else if (fault.kind === 'lag') setTimeout(() => socket.destroy(), 50);
      else if (!strikesAfter(fault)) await strike();
    }
    if (fault?.kind === 'lag') late.push(message);
    else if (!fault?.kind || strikesAfter(fault)) git.stdin.write(message);
  }
  if (late.length > 0) await sleep(30);
  git.stdin.end(Buffer.concat(late));
  await ended;
}

function stepIn(message) {
  const command = /command=(ls-refs|fetch)/.exec(message)?.[1];
  if (command) return { party: 'git', name: command };
  const updates = [...message.matchAll(/[0-9a-f]{40} ([0-9a-f]{40}) refs\/heads\/writepath\/([\w/]+)/g)];
  if (updates.length === 0) return undefined;
  const commit = updates.find(([, , branch]) => branch === 'ledger/contacts')?.[1];
  return { party: 'git', name: commit ? 'push ledger' : 'push probe', commit };
}
