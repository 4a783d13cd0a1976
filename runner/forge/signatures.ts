import { createHash } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { OutageError } from '../model/errors.ts';
import type { Account } from '../model/forge.ts';
import type { Approver } from '../model/settings.ts';
import { checkedId, failure, type Git, type GitConfig } from './repository/git.ts';

export interface SignedCommit {
  id: string;
  /** Has an `sshKey` only when an approver's key made a valid signature. */
  signer: Account;
  at: string;
  message: string;
}

/** Only the approvers' SSH keys count, whatever else the user's git trusts. */
const SSH_ONLY: GitConfig = [
  ['gpg.ssh.program', 'ssh-keygen'],
  ['gpg.ssh.revocationFile', devNull],
  ['gpg.openpgp.program', 'false'],
  ['gpg.x509.program', 'false'],
  ['gpg.minTrustLevel', 'undefined'],
];

/** Has git check the signatures of these commits, and returns them in the same order. */
export async function readSignatures(
  git: Git,
  commits: readonly string[],
  approvers: readonly Approver[],
): Promise<SignedCommit[]> {
  const listed = byFingerprint(approvers);
  const folder = await mkdtemp(join(tmpdir(), 'writepath-'));
  try {
    const file = join(folder, 'allowed-signers');
    await writeFile(file, [...listed.values()].map(({ sshKey }) => `approver namespaces="git" ${sshKey}\n`).join(''));
    const log = ['log', '-z', '--no-walk=unsorted', '--no-show-signature', '--format=%H%n%G?%n%GF%n%ct%n%B'];
    const result = await git.attempt([...log, ...commits.map(checkedId), '--'], {
      config: [...SSH_ONLY, ['gpg.ssh.allowedSignersFile', file]],
    });
    // Git reports this as a bad signature, which would end a plan that was properly approved.
    if (/cannot run ssh-keygen|ssh-keygen -Y .* is needed/.test(result.stderr)) {
      throw new OutageError('forge', 'git cannot run ssh-keygen to check a signature', 'install OpenSSH 8.8 or later');
    }
    if (!result.ok) throw failure('log', result);
    const records = result.stdout.split('\0').filter(Boolean);
    return records.map((record) => {
      const [id = '', verdict, fingerprint = '', seconds, ...message] = record.split('\n');
      const login = verdict === 'U' ? `the unlisted key ${fingerprint}` : 'a commit with no valid SSH signature';
      const signer = (verdict === 'G' && listed.get(fingerprint)) || { login, bot: false };
      const at = new Date(Number(seconds) * 1000).toJSON() ?? new Date(0).toJSON();
      return { id, signer, at, message: message.join('\n') };
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function byFingerprint(approvers: readonly Approver[]): Map<string, Account> {
  const accounts = new Map<string, Account>();
  for (const { login, sshKey } of approvers) {
    const [type, base64] = sshKey?.trim().split(/\s+/) ?? [];
    if (!base64) continue;
    const digest = createHash('sha256').update(base64, 'base64').digest('base64').replace(/=+$/, '');
    accounts.set(`SHA256:${digest}`, { login, sshKey: `${type} ${base64}`, bot: false });
  }
  return accounts;
}
