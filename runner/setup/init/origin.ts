import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { credentialsFor } from '../../forge/repository/address.ts';
import { complaint, Git } from '../../forge/repository/git.ts';
import { InputError, OutageError } from '../../model/errors.ts';
import { LEDGER_BRANCHES } from '../../model/layout.ts';
import { readIfThere } from '../files.ts';
import { userFolder } from './home.ts';

/** Git's own settings cannot tell branches apart, and plan branches must stay free to be deleted. */
export const UPDATE_HOOK = `#!/bin/sh
# Keeps writepath's ledgers and the default branch from being rewound or deleted.
case "$1" in refs/heads/${LEDGER_BRANCHES}* | "$(git symbolic-ref HEAD)") ;; *) exit 0 ;; esac
case "$2" in *[!0]*) ;; *) exit 0 ;; esac
git merge-base --is-ancestor "$2" "$3" 2>/dev/null && exit 0
echo "$1 is protected: it can only move forward" >&2
exit 1
`;

export async function currentBranch(git: Git): Promise<string> {
  const { ok, stdout } = await git.attempt(['symbolic-ref', '--quiet', 'HEAD']);
  if (ok) return stdout.trim().replace('refs/heads/', '');
  throw new InputError({ message: 'no branch is checked out', fix: 'switch to the default branch' });
}

/** Gives a repository that has no remote a bare one on this machine. */
export async function createOrigin(git: Git, did: string[]): Promise<void> {
  const path = `${userFolder('XDG_DATA_HOME', git.folder, git.environment)}.git`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await git.run(['init', '--quiet', '--bare', path]);
  await git.run(['remote', 'add', 'origin', path]);
  did.push(`Made the remote "origin" at ${path}. It holds the ledgers, so back it up.`);
}

function localRemote(git: Git, url: URL): Git | undefined {
  return url.protocol === 'file:' && existsSync(url) ? new Git(fileURLToPath(url), git.environment) : undefined;
}

/** The path of the remote's update hook, when the remote is on this machine. */
async function hookOf(git: Git, url: URL): Promise<string | undefined> {
  const folder = await localRemote(git, url)?.run(['rev-parse', '--absolute-git-dir']);
  return folder && join(folder.trim(), 'hooks/update');
}

export async function isHooked(git: Git, url: URL): Promise<boolean> {
  const hook = await hookOf(git, url);
  return hook !== undefined && (await readIfThere(hook))?.toString() === UPDATE_HOOK;
}

/** Leaves alone a remote that is elsewhere or has a hook already. */
export async function protectOrigin(git: Git, url: URL, did: string[]): Promise<void> {
  const hook = await hookOf(git, url);
  if (!hook || existsSync(hook)) return;
  await mkdir(dirname(hook), { recursive: true });
  await writeFile(hook, UPDATE_HOOK, { mode: 0o755 });
  did.push(`Protected the ledgers and the default branch with ${hook}.`);
}

/** An empty bare repository may name another default branch than the one that is about to arrive. */
async function adoptBranch(git: Git, url: URL, branch: string): Promise<void> {
  const remote = localRemote(git, url);
  if (!remote || (await remote.run(['for-each-ref', '--count=1']))) return;
  await remote.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

/** Whether these files are committed and pushed, as far as this clone knows. */
export async function isPublished(git: Git, paths: readonly string[]): Promise<boolean> {
  if (await git.run(['status', '--porcelain', '--', ...paths])) return false;
  return (await git.attempt(['diff', '--quiet', '@{upstream}', '--', ...paths])).ok;
}

/** Commits these paths alone, whatever else is staged, and pushes the current branch. */
export async function publish(git: Git, url: URL, paths: readonly string[], did: string[]): Promise<void> {
  const branch = await currentBranch(git);
  await git.run(['add', '--', ...paths]);
  if (await git.run(['status', '--porcelain', '--', ...paths])) {
    await git.run(['commit', '--quiet', '--message=Set up writepath', '--', ...paths]);
  }
  await adoptBranch(git, url, branch);
  const config = credentialsFor(url, git.environment);
  const push = await git.attempt(['push', '--set-upstream', 'origin', 'HEAD'], { config });
  if (!push.ok) {
    const fix = 'the set-up is committed: push it yourself, or open a pull request with it';
    throw new OutageError('forge', `cannot push: ${complaint(push)}`, fix);
  }
  did.push(`Committed the set-up and pushed ${branch}.`);
}
