import { createPrivateKey, sign } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import nacl from 'tweetnacl';
import { Batch, END, untilEnd } from '../../runner/forge/repository/batch.ts';
import { Git } from '../../runner/forge/repository/git.ts';
import { Environment } from '../../runner/model/environment.ts';
import { ledgerBranch } from '../../runner/model/layout.ts';
import { HOUR } from '../../runner/model/time.ts';
import { Ledger } from '../../runner/stages/audit/ledger.ts';
import { Recorder } from '../../runner/stages/audit/recorder.ts';
import { prepare } from '../../runner/stages/proposal/sign.ts';
import { GIT_ENV, gitIn } from '../support/git.ts';
import { KEYS } from '../support/world.ts';

/** Ed25519 is deterministic, so Node gives the very same signatures, in a fraction of the time. */
function signWithNode() {
  const keys = new Map();
  nacl.sign.detached = (message, secret) => {
    const [d, x] = [secret.subarray(0, 32), secret.subarray(32)].map((half) => half.toString('base64url'));
    if (!keys.has(d)) keys.set(d, createPrivateKey({ key: { kty: 'OKP', crv: 'Ed25519', d, x }, format: 'jwk' }));
    return sign(null, message, keys.get(d));
  };
}

/**
 * Gives the world's remote a past of one verified plan an hour, each a copy of `template` with its own id. The runner's
 * own code makes the plans and entries. Only the pushes and the merges are left out, since they would take hours.
 */
export async function writePast(world, { plan, outcomes }, count: number) {
  signWithNode();
  const spec = plan.spec.name;
  const folder = fileURLToPath(world.host.remote);
  const importer = new Batch(new Git(folder, new Environment(GIT_ENV)), {
    command: ['fast-import', '--quiet'],
    measure: untilEnd,
  });
  const data = (content) => `data ${Buffer.byteLength(content)}\n${content}\n`;
  const started = new Set();
  const repository = {
    async commit({ parent, message, files, at }) {
      const branch = message.startsWith('Add plan') ? 'main' : ledgerBranch(spec);
      const answer = await importer.ask(
        `commit refs/heads/${branch}\nmark :1\n`,
        `committer Sample <sample@example.com> ${Math.floor(at / 1000)} +0000\n${data(message)}`,
        parent && !started.has(branch) ? `from ${parent}\n` : '',
        ...Object.entries(files).map(([path, content]) => `M 100644 inline ${path}\n${data(content)}`),
        `\nget-mark :1\nprogress ${END}`,
      );
      started.add(branch);
      return answer.toString().split('\n')[0];
    },
    push: async () => ({ status: 'pushed' }),
  };
  const remote = { repository, tips: { main: gitIn(folder, ['rev-parse', 'main']), branches: new Map() } };
  let now = new Date(Date.now() - (count + 1) * HOUR);
  const clock = { now: () => now };
  let ledger = await Ledger.open(remote, spec, world.settings.keys);
  await ledger.memory();
  const recorder = (role) => new Recorder(ledger, { ...KEYS[role], role }, clock);
  const record = async (by, events, cargo) => {
    await by.decide(events, cargo);
    ledger = by.ledger;
  };

  for (let made = 0; made < count; made++) {
    now = new Date(now.getTime() + HOUR);
    const at = now.toISOString();
    const planner = recorder('plan');
    const run = { remote, clock, settings: world.settings };
    const { ref, head, event, files } = await prepare(run, planner, { ...plan, createdAt: at });
    await record(planner, [event], { files });
    remote.tips.main = head;
    const authority = { tier: 'confirm', approver: 'alice', approvedAt: at, policy: head };
    const claim = { kind: 'claim', plan: ref, nonce: ref.id, deadline: at, operations: outcomes.length, authority };
    await record(recorder('apply'), [{ kind: 'swept', commit: head, merged: [] }, claim]);
    await record(recorder('apply'), [{ kind: 'result', plan: ref, authority, claimedAt: at, outcomes }]);
  }
  await importer.close();
}
