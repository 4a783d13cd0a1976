import { randomUUID } from 'node:crypto';
import { OutageError } from '../../model/errors.ts';
import { PROBE_BRANCH } from '../../model/layout.ts';
import type { Repository, Tips } from '../../model/repository.ts';
import { complaint } from './git.ts';
import type { Remote } from './remote.ts';

const PROBE_REF = `refs/heads/${PROBE_BRANCH}`;
const ATTEMPTS = 5;
/** A rule said no. The remote also rejects a push that lost a race or met a full disk, which proves nothing. */
const BY_RULE = /\t\[remote rejected\] \(.*(declined|non-fast-forward|protected|prohibited|denied|not permitted)/i;

export async function refusesRewind(repository: Repository, remote: Remote, known: Tips): Promise<boolean> {
  let reason = '';
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    let tip = (attempt === 0 ? known : await repository.fetch()).branches.get(PROBE_BRANCH);
    let [parent] = tip ? await repository.parents(tip) : [];
    if (!parent) {
      parent = tip ?? (await probeCommit(repository, undefined));
      tip = await probeCommit(repository, parent);
      const grown = await repository.push({ [PROBE_BRANCH]: tip });
      if (grown.status !== 'pushed') {
        reason = grown.reason;
        continue;
      }
    }
    // The lease makes sure that what the remote is asked for is a rewind, whatever other probes do meanwhile.
    const result = await remote.send([`${parent}:${PROBE_REF}`], [`--force-with-lease=${PROBE_REF}:${tip}`]);
    if (result.ok) return false;
    if (BY_RULE.test(result.stdout) && !/internal (server )?error/i.test(result.stderr)) return true;
    reason = complaint(result);
    if (!result.stdout.includes('rejected]')) break;
  }
  throw new OutageError('forge', `cannot tell whether the ledger branches are protected: ${reason}`);
}

function probeCommit(repository: Repository, parent: string | undefined): Promise<string> {
  const message = `Probe the ledger's protection\n\nThe remote must refuse to rewind this branch.\n\nNonce: ${randomUUID()}`;
  return repository.commit({ parent, message, files: {}, at: new Date() });
}
