import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { GIT_ENV } from '../../support/git.ts';
import { isWrite } from './network.ts';

export const LEDGER = 'writepath/ledger/contacts';

/**
 * What happened in a scene, as plain data: from the requests that reached the target and the webhook, from the bare
 * repository and from the forge's own state. It uses none of the runner's code.
 */
export function witness({ network, forge, runs, rejections }) {
  forge.sync();
  const { commits, files } = readLedger(forge.remote);
  /** How many commits the ledger had when this was its tip. */
  const lengthAt = (tip) => commits.indexOf(tip) + 1;
  const pushes = new Map(network.steps.filter(({ commit }) => commit).map((step) => [step.commit, step]));
  const disturbed = new Set(network.steps.filter(({ party, fault }) => fault && party === 'git').map(({ run }) => run));
  const named = (pattern) => files.filter(({ path }) => pattern.test(path));

  return structuredClone({
    writes: network.steps
      .filter((step) => isWrite(step) && step.fault !== 'throttle')
      .map(({ name, body, at, ledger, contacts, landed = false }) => {
        const [, method, id] = /^(\w+) \/contacts\/?(.*)/.exec(name);
        const found = contacts.find((row) => (id ? String(row.id) === id : row.email === body.email)) ?? null;
        const op = { POST: 'create', PATCH: 'update', DELETE: 'delete' }[method];
        return { op, key: found?.email ?? body?.email, values: body ?? {}, found, at, landed, after: lengthAt(ledger) };
      }),
    /** By the id that their bytes give them. */
    plans: new Map(
      named(/\/plan\.json$/).map(({ text }) => [
        createHash('sha256').update(text).digest('hex').slice(0, 32),
        JSON.parse(text),
      ]),
    ),
    entries: named(/\/(plan|apply)-\d+-\w+\.json$/).map(({ commit, text }) => ({
      ...JSON.parse(text).signed,
      commit: lengthAt(commit),
      contacts: pushes.get(commit)?.contacts,
    })),
    pulls: forge.items
      .filter(({ head }) => head)
      .map(({ number, head, mergedBy, mergedAt, created_at, comments }) => ({
        number,
        plan: head.ref.split('/').at(-1),
        openedAt: Date.parse(created_at),
        mergedBy: mergedBy?.login,
        mergedAt: Date.parse(mergedAt),
        rejectedAt: rejections.get(number),
        comments: comments.map(({ user, body, created_at }) => ({ by: user.login, body, at: Date.parse(created_at) })),
      })),
    issues: forge.items.filter(({ head }) => !head).map(({ title, body, state }) => ({ title, body, state })),
    messages: network.steps
      .filter(({ party, landed }) => party === 'webhook' && landed)
      .map(({ body, fault, run }) => ({ ...body, isInDoubt: fault !== undefined || disturbed.has(run) })),
    runs: runs.map(({ ledger, ...run }, index) => ({
      ...run,
      after: lengthAt(ledger),
      reachedGit: !disturbed.has(index),
    })),
  });
}

/** Every JSON file that a commit of the ledger added, oldest first. */
function readLedger(cwd) {
  const git = (args, input = '') => execFileSync('git', args, { cwd, input, env: GIT_ENV, maxBuffer: 2 ** 30 });
  const log = git(['log', '--reverse', '--format=%H', '--raw', '--no-abbrev', '--no-renames', LEDGER]).toString();
  const [commits, files] = [[], []];
  for (const line of log.match(/.+/g)) {
    const [, blob, path] = / (\w+) A\t(plans\/.*\.json)$/.exec(line) ?? [];
    if (path) files.push({ commit: commits.at(-1), path, blob });
    else if (!line.startsWith(':')) commits.push(line);
  }
  const batch = git(['cat-file', '--batch=%(objectsize)'], files.map(({ blob }) => `${blob}\n`).join(''));
  let offset = 0;
  for (const file of files) {
    const start = batch.indexOf('\n', offset) + 1;
    offset = start + Number(batch.toString('utf8', offset, start)) + 1;
    file.text = batch.toString('utf8', start, offset - 1);
  }
  return { commits, files };
}
