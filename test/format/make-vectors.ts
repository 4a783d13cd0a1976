import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extract } from 'tar';
import { canonical } from '../../runner/model/canonical.ts';
import { PLAN_FILES } from '../../runner/model/layout.ts';
import { boxDataKey, newDataKey } from '../../runner/model/seal.ts';
import { DAY, later } from '../../runner/model/time.ts';
import { renderReview } from '../../runner/render/review.ts';
import { envelopeFor, hashOf, secondForm } from '../support/dsse.ts';
import { tamperer } from '../support/forger.ts';
import { gitIn } from '../support/git.ts';
import { plainGitHost } from '../support/hosts/plain-git.ts';
import { createWorld } from '../support/world.ts';
import { keyOf, served, VECTORS } from './archive.ts';

// Writes test/vectors/format anew, by running the command. See the README there for when that is right.

const specFor = (name, content, rest) => ({
  version: 1,
  evidence: { rows: { type: 'json', path: `${name}.json` } },
  records: { from: 'rows', key: ['path'], fields: { path: 'row.path', content: { value: 'row.text', ...content } } },
  target: { type: 'folder', path: `out/${name}` },
  allow: { create: {}, update: {}, delete: {} },
  ...rest,
});

const host = await plainGitHost();
const bare = fileURLToPath(host.ownerRemote);
const stops = [];
const world = await createWorld({
  host: { ...host, ...(await served(bare, (stop) => stops.push(stop))) },
  keep: true,
  settings: {
    keys: { plan: [keyOf('plan').publicKey], apply: [keyOf('apply').publicKey], readers: [keyOf('reader').publicKey] },
  },
  files: {
    'specs/pages.yaml': specFor(
      'pages',
      { type: 'text' },
      { tiers: { rules: [{ when: 'op == "update"', tier: 'notify' }] } },
    ),
    'specs/codes.yaml': specFor('codes', { sensitive: true }),
  },
});

function save(folder, files) {
  mkdirSync(join(VECTORS, folder), { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(VECTORS, folder, name), content);
}

/** Proposes these files, keeps the plan under this name, and lets `decide` act on it before the next apply. */
async function keep(name, spec, texts, decide) {
  world.write({ [`${spec}.json`]: JSON.stringify(Object.entries(texts).map(([path, text]) => ({ path, text }))) });
  const { plan, output } = await world.propose(spec);
  assert(plan?.isNew, output);
  const branch = plan.branch ?? `writepath/ledger/${spec}`;
  gitIn(bare, ['archive', `--output=${join(world.folder, 'plan.tar')}`, `${branch}:${plan.folder}`, ...PLAN_FILES]);
  save(`plans/${name}`, {});
  extract({ file: join(world.folder, 'plan.tar'), cwd: join(VECTORS, 'plans', name), sync: true });
  await decide(plan);
  await world.apply();
  return JSON.parse(readFileSync(join(VECTORS, 'plans', name, 'plan.json'), 'utf8'));
}

/** Keeps a copy of a plan with one fault, under the code of the refusal that it must get. */
function spoil(name, plan, { change = {}, spell = canonical, sign = envelopeFor, review = '' }) {
  const copy = { ...plan, nonce: hashOf(name).slice(0, 32), ...change };
  const json = spell(copy);
  save(`invalid/${name}`, {
    'plan.json': json,
    'plan.sig': sign('plan', hashOf(json), keyOf('plan')),
    'review.md': renderReview(copy, hashOf(json)) + review,
  });
}

function spoilPlans(plan, sealed) {
  const [operation] = plan.operations;
  const reader = keyOf('reader').publicKey;
  const faults = {
    'bad-signature.other-bytes': { sign: (as, _, keys) => envelopeFor(as, hashOf(canonical(plan)), keys) },
    'bad-signature.apply-key': { sign: (as, hash) => envelopeFor(as, hash, keyOf('apply')) },
    'bad-signature.signed-as-entry': { sign: (_, hash, keys) => envelopeFor('entry', hash, keys) },
    'bad-signature.second-form': { sign: (...what) => secondForm(envelopeFor(...what)) },
    'unknown-format.format-999': { change: { format: 999 } },
    'malformed-plan.key-twice': { spell: (copy) => canonical(copy).replace('"tier":', '"tier":"notify","tier":') },
    'malformed-plan.later-expiry': { change: { expiresAt: later(plan.expiresAt, DAY) } },
    'malformed-plan.hidden-change': { change: { operations: [{ ...operation, changed: ['path'] }] } },
    'wrong-repository.fork': { change: { repository: 'example.com/acme/fork' } },
    'spec-changed.other-digest': { change: { spec: { ...plan.spec, digest: '0'.repeat(64) } } },
    'ledger-rewritten.unknown-commit': { change: { ledger: '1'.repeat(40) } },
    'review-differs.added-line': { review: '\nNothing is written.\n' },
  };
  for (const [name, fault] of Object.entries(faults)) spoil(name, plan, fault);
  const seal = { ...sealed.seal, [reader]: boxDataKey(newDataKey(), reader) };
  spoil('malformed-plan.other-key-for-reader', sealed, { change: { seal } });
}

/** Branches `tampered/<what>`, each the ledger of `codes` and the commits that `log` must report as that. */
function spoilLedger() {
  const ledger = 'writepath/ledger/codes';
  const clone = tamperer(world, ledger);
  const result = clone.git('ls-files', '*-result.json');
  const text = readFileSync(join(clone.folder, result), 'utf8');
  const faults = {
    changed: () => clone.commit({ [result]: text.replace('"verified"', '"failed"') }),
    removed: () => clone.git('rm', result) && clone.commit({}),
    forged: () => clone.commit({ [result.replace(/-\d{6}-/, '-000099-')]: text }),
  };
  for (const [what, tamper] of Object.entries(faults)) {
    clone.visit(ledger);
    tamper();
    clone.publish(`tampered/${what}`);
  }
}

try {
  for (const folder of ['plans', 'invalid']) rmSync(join(VECTORS, folder), { recursive: true, force: true });
  const approve = (plan) => world.approve(plan);
  const pages = { 'hours.md': '# Hours\n\nMonday to Friday\n', 'préavis.md': 'Two weeks | `€ 10` 😀\n' };
  await keep('approved', 'pages', pages, approve);
  pages['hours.md'] = '# Hours\n\nMonday to Saturday\n';
  await keep('unattended', 'pages', pages, approve);
  await keep('refused', 'pages', { ...pages, 'jobs.md': 'None\n' }, (plan) => world.approve(plan, { as: 'outsider' }));
  await keep('rejected', 'pages', { 'hours.md': pages['hours.md'] }, ({ branch }) => host.close(branch));
  const pending = await keep('pending', 'pages', { ...pages, 'news.md': 'Open again\n' }, () => {});
  const sealed = await keep('sealed', 'codes', { 'door.txt': 'open sesame' }, approve);
  spoilPlans(pending, sealed);
  spoilLedger();

  const objects = gitIn(bare, ['cat-file', '--batch', '--batch-all-objects']);
  for (const local of [tmpdir(), process.cwd(), `@${hostname()}`])
    assert(!objects.includes(local), `a vector holds ${local}`);
  gitIn(bare, ['bundle', 'create', join(VECTORS, 'repository.bundle'), 'HEAD', '--branches']);
} finally {
  for (const stop of stops) stop();
  await world.close();
}
