import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PLAN_BRANCHES } from '../../../runner/model/layout.ts';
import { WorkTree } from '../clone.ts';
import { bareRepository, gitIn, scratchFolder, sshKey } from '../git.ts';
import type { Host } from '../host.ts';

export async function plainGitHost(): Promise<Host & { clone: WorkTree; keyOf(as: string): string }> {
  const folder = scratchFolder();
  const bare = bareRepository(join(folder, 'remote.git'));
  const remote = pathToFileURL(bare).href;
  const clone = new WorkTree(join(folder, 'people'), bare);
  const publicKeys = new Map();
  const keyOf = (as) => {
    if (!publicKeys.has(as)) publicKeys.set(as, sshKey(join(folder, as)));
    return join(folder, as);
  };
  const signing = (as) => ['gpg.format=ssh', 'commit.gpgSign=true', `user.signingKey=${keyOf(as)}`];
  const approvers = ['alice', 'bob'].map((login) => ({ login, sshKey: keyOf(login) && publicKeys.get(login) }));
  const branches = (filter) =>
    gitIn(bare, ['branch', '--format=%(refname:lstrip=2)', filter, 'main', `${PLAN_BRANCHES}*`]).match(/.+/g) ?? [];

  return {
    remote,
    ownerRemote: remote,
    clone,
    keyOf,
    settings: { forge: { type: 'git' }, approvers },
    env: {},
    push: async (files, branch) => clone.push(files, branch),
    async merge(branch, { as = 'alice', method = 'merge', confirmDeletes } = {}) {
      const trailer = confirmDeletes === undefined ? '' : `\n\nConfirm-Deletes: ${confirmDeletes}`;
      const message = `Merge remote-tracking branch 'origin/${branch}'${trailer}`;
      return clone.land(branch, method, { message, config: signing(as) });
    },
    pushDirectly: async (branch) => clone.land(branch, 'merge'),
    async review(branch, as) {
      clone.visit(branch);
      clone.git(...signing(as).flatMap((pair) => ['-c', pair]), 'commit', '--allow-empty', '-m', 'Looks right');
      clone.publish(branch);
    },
    close: async (branch) => void gitIn(bare, ['branch', '-D', branch]),
    pulls: async () => [
      ...branches('--merged').map((branch) => ({ branch, state: 'merged' })),
      ...branches('--no-merged').map((branch) => ({ branch, state: 'open' })),
    ],
    comments: async () => [],
    issues: async () => [],
    stop: async () => rmSync(folder, { recursive: true, force: true }),
  };
}
