import type { Answer, Connection, Wave, Write, Writer } from '../../runner/model/adapter.ts';
import { messageOf } from '../../runner/model/errors.ts';
import { pathOf } from '../files/fields.ts';
import { aboutPath, contentOf, itemsAt, planProblem } from '../files/records.ts';
import { Branch } from './branch.ts';
import type { GitConfig } from './config.ts';
import type { Snapshot } from './snapshot.ts';

/** How often a plan is checked and committed anew because someone else's push came first. */
const ATTEMPTS = 5;

export async function gitWriter(connection: Connection<GitConfig>): Promise<Writer> {
  const branch = await Branch.open(connection, 'write');
  return {
    async checkPermission(writes) {
      const snapshot = await branch.look();
      const reason = planProblem(writes, snapshot) ?? (await pushProblem(branch, snapshot));
      return reason ? { granted: false, reason } : { granted: true };
    },
    async write(wave) {
      // A push never throws, so after a throw nothing has been written.
      const answer = await send(wave, branch, connection.spec.name).catch(
        (error): Answer => ({ status: 'failed', reason: `nothing was pushed: ${messageOf(error)}` }),
      );
      if (!answer) return;
      for (const write of wave.writes) {
        wave.answered(write, answer.status === 'accepted' ? { ...answer, id: pathOf(write.values) } : answer);
      }
    },
    close: () => branch.close(),
  };
}

/** A dry run logs in to the remote's receiving end and sends nothing. It cannot see hooks or branch rules. */
async function pushProblem(branch: Branch, snapshot: Snapshot): Promise<string | undefined> {
  const answer = await branch.push(await snapshot.commit(new Map(), 'Check access'), snapshot, '--dry-run');
  // A rejection means only that the branch has just moved.
  return answer.status === 'unknown' ? `cannot push: ${answer.reason}` : undefined;
}

/** The one answer that all writes share; none if nothing left. */
async function send(wave: Wave, branch: Branch, spec: string): Promise<Answer | undefined> {
  const { writes } = wave;
  const changes = new Map(
    writes.map((write) => [pathOf(write.values), write.op === 'delete' ? null : contentOf(write)]),
  );
  let snapshot = await branch.look();
  for (let attempt = 1; ; attempt++) {
    if (await reportStale(wave, snapshot)) return undefined;
    const problem = planProblem(writes, snapshot);
    if (problem) return { status: 'failed', reason: problem };

    const commit = await snapshot.commit(changes, messageFor(spec, writes));
    if (!wave.mayStart()) return undefined;
    const answer = await branch.push(commit, snapshot);
    if (answer.status !== 'failed' || attempt === ATTEMPTS) return answer;

    const latest = await branch.look();
    if (latest.tip === snapshot.tip) return answer;
    snapshot = latest;
  }
}

async function reportStale(wave: Wave, snapshot: Snapshot): Promise<boolean> {
  const contents = await snapshot.contents(wave.writes.map(({ values }) => pathOf(values)));
  let found = false;
  for (const write of wave.writes) {
    const path = pathOf(write.values);
    if (wave.stillHolds(write, itemsAt(path, contents.get(path)))) continue;
    wave.answered(write, { status: 'stale', reason: aboutPath(path, 'names a file that changed after the plan') });
    found = true;
  }
  return found;
}

/** Paths are outside text, which a forge would search for `fixes #1` and `[skip ci]`. */
function messageFor(spec: string, writes: readonly Write[]): string {
  const counts = (['create', 'update', 'delete'] as const).map(
    (op) => `${writes.filter((write) => write.op === op).length} ${op}d`,
  );
  return `Apply a writepath plan for ${spec}\n\nFiles: ${counts.join(', ')}.\n`;
}
