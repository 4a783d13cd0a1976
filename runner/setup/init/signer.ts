import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Git } from '../../forge/repository/git.ts';
import { InputError, messageOf, OutageError } from '../../model/errors.ts';
import { readIfThere } from '../files.ts';
import { homeOf } from './home.ts';

export async function configured(git: Git, ...key: string[]): Promise<string | undefined> {
  return (await git.attempt(['config', '--get', ...key])).stdout.trim() || undefined;
}

function publicKeyIn(text: string | undefined): string | undefined {
  return /^(?:key::)?((?:ssh|ecdsa|sk)-\S+ [A-Za-z0-9+/=]+)/.exec(text ?? '')?.[1];
}

/** Git takes the path of either half, or the public key itself. */
async function publicHalf(signingKey: string, root: string): Promise<string | undefined> {
  const file = resolve(root, signingKey.endsWith('.pub') ? signingKey : `${signingKey}.pub`);
  return publicKeyIn(signingKey) ?? publicKeyIn((await readIfThere(file))?.toString());
}

async function ownKey(git: Git, folder: string, did: string[]): Promise<string> {
  const usual = ['id_ed25519', 'id_ecdsa', 'id_rsa'].map((name) => join(homeOf(git.environment), '.ssh', name));
  const made = join(folder, 'approver');
  const found = [...usual, made].find((path) => existsSync(path) && existsSync(`${path}.pub`));
  if (found) return found;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await promisify(execFile)('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'writepath', '-f', made]).catch(
    (error) => {
      throw new OutageError('forge', `cannot make an SSH key: ${messageOf(error)}`, 'install OpenSSH 8.8 or later');
    },
  );
  did.push(`Made the SSH key ${made}. Whoever reads it can approve: add a passphrase with ssh-keygen -p.`);
  return made;
}

/** Makes this clone sign with the approver's SSH key, and gives its public half. */
export async function ensureSigner(
  git: Git,
  given: string | undefined,
  folder: string,
  did: string[],
): Promise<string> {
  const current = await configured(git, '--type=path', 'user.signingKey');
  const usable = current && (await publicHalf(current, git.folder)) ? current : undefined;
  const signingKey = given ?? usable ?? (await ownKey(git, folder, did));
  const sshKey = await publicHalf(signingKey, git.folder);
  if (!sshKey) {
    throw new InputError({
      message: `found no public SSH key for ${signingKey}`,
      fix: 'give --ssh-key a key that has its .pub file beside it',
    });
  }
  if (signingKey !== current || (await configured(git, 'gpg.format')) !== 'ssh') {
    await git.run(['config', '--local', 'user.signingKey', signingKey]);
    await git.run(['config', '--local', 'gpg.format', 'ssh']);
    did.push(`Set this clone to sign with ${signingKey}.`);
  }
  return sshKey;
}

/** Git makes no commit without a name and an address. */
export async function ensureIdentity(git: Git, login: string, did: string[]): Promise<void> {
  for (const [key, value] of Object.entries({ 'user.name': login, 'user.email': `${login}@localhost` })) {
    if (await configured(git, key)) continue;
    await git.run(['config', '--local', key, value]);
    did.push(`Set ${key} to ${value} in this clone.`);
  }
}
