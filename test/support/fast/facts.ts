import { digestOf } from '../../../runner/model/canonical.ts';
import { PLAN_FILES, planBranch, planFolder, planId } from '../../../runner/model/layout.ts';
import { Live } from '../../../runner/model/live.ts';
import { emptyMemory } from '../../../runner/model/memory.ts';
import { withDefaults } from '../../../runner/model/spec-defaults.ts';
import { HOUR, later } from '../../../runner/model/time.ts';
import { renderPull } from '../../../runner/render/description.ts';
import { renderReview } from '../../../runner/render/review.ts';
import { termsOf } from '../../../runner/stages/gate/binding.ts';
import { decide } from '../../../runner/stages/gate/index.ts';
import { freeze } from '../../../runner/stages/gate/signed-plan.ts';

export const CREATED = '2026-03-02T09:00:00.000Z';
export const MERGED = later(CREATED, HOUR);
export const NOW = later(MERGED, HOUR);
export const TARGET = { type: 'table', address: 'https://crm.example.com', actsAs: 'sync', checksPermission: true };

export const ALICE = { login: 'alice', id: 1, bot: false };
export const BOB = { login: 'bob', id: 2, bot: false };
export const RUNNER = { login: 'runner', id: 9, bot: false };

/** A contact as a plan lists it. Its key is also its id in the target. */
export const contact = (key, values = {}) => ({ code: key, name: 'Ada', seats: 10, ...values });
export const item = (key, values = {}, id = key) => ({ id, item: contact(key, values) });

export const update = (key = 'a', values = { seats: 20 }) => ({
  op: 'update',
  key,
  id: key,
  before: contact(key),
  after: contact(key, values),
  changed: Object.keys(values).sort(),
});
export const create = (key = 'n') => ({
  op: 'create',
  key,
  before: null,
  after: contact(key),
  changed: ['code', 'name', 'seats'],
});
export const append = (key = 'n') => ({ ...create(key), op: 'append' });
export const remove = (key = 'a') => ({ op: 'delete', key, id: key, before: contact(key), after: null, changed: [] });

export const APPENDING = { records: { mode: 'append' }, allow: { append: {} } };

/** `fields` and `records` are merged in, and other keys replace. */
export function specWith({ fields = {}, records = {}, ...rest } = {}) {
  return withDefaults('contacts', 'specs/contacts.yaml', {
    version: 1,
    evidence: { rows: { type: 'json', path: 'rows.json' } },
    records: {
      from: 'rows',
      key: ['code'],
      fields: { code: 'row.code', name: 'row.name', seats: { value: 'row.seats', type: 'integer' }, ...fields },
      ...records,
    },
    target: { type: 'table' },
    allow: { create: {}, update: {}, delete: {} },
    ...rest,
  });
}

export const memoryWith = (maps = {}) => ({
  ...emptyMemory(),
  ...Object.fromEntries(Object.entries(maps).map(([name, map]) => [name, new Map(Object.entries(map))])),
});

export const stamp = (name = 'rows', type = 'json', trust = 'machine') => ({
  name,
  type,
  trust,
  digest: '0'.repeat(64),
  readAt: CREATED,
});

/** What a commit that adds a plan's three files changes. */
export const added = (ref) =>
  PLAN_FILES.map((name) => ({ path: `${planFolder(ref)}/${name}`, status: 'added', mode: '100644', blob: name }));

/**
 * Every fact about a plan that Alice has merged, or with `queued` about an unattended one. With no changes, the gate
 * refuses nothing. Each option is merged into the part of that name.
 */
export function factsWith({
  spec: document = {},
  operations = [update()],
  queued = false,
  live = operations.flatMap(({ id, before }) => (id === undefined ? [] : [{ id, item: before }])),
  plan: planChanges = {},
  settings: settingsChanges = {},
  merge = {},
  pull = {},
  arrival = {},
  now = NOW,
  ...others
} = {}) {
  const spec = specWith({ ...(queued && { tiers: { default: 'notify' } }), ...document });
  const settings = { version: 1, forge: { type: 'github' }, approvers: [ALICE, BOB], ...settingsChanges };
  const plan = freeze({
    format: 1,
    repository: 'example.com/acme/ops',
    ...termsOf(spec, settings.forge.type, new Date(planChanges.createdAt ?? CREATED)),
    target: TARGET,
    tier: queued ? 'notify' : 'confirm',
    request: { origin: 'evidence' },
    createdAt: CREATED,
    nonce: '1'.repeat(32),
    ledger: '2'.repeat(40),
    evidence: [stamp()],
    leftOut: [],
    operations,
    ...planChanges,
  });
  const hash = digestOf(plan);
  const ref = { spec: spec.name, month: plan.createdAt.slice(0, 7), id: planId(hash) };
  const merged = () => ({
    commits: [{ id: 'merge', parents: [], changes: added(ref) }],
    files: added(ref),
    hosting: { isPublic: false },
    merge: {
      pull: { state: 'merged', branch: planBranch(ref), author: RUNNER, ...renderPull(plan, hash, undefined), ...pull },
      landing: 'own',
      mergedBy: ALICE,
      mergedAt: MERGED,
      mergerHasAccess: true,
      files: added(ref),
      descriptionEdited: false,
      reopened: false,
      reviews: [],
      comments: [],
      ...merge,
    },
    ...arrival,
  });
  return {
    spec,
    now: new Date(now),
    draft: { tier: plan.tier, window: plan.window, operations },
    memory: emptyMemory(),
    spent: 0,
    signed: { ref, hash, plan, review: Buffer.from(renderReview(plan, hash)) },
    settings,
    repository: 'example.com/acme/ops',
    targets: [TARGET, TARGET],
    history: ['proposal'],
    arrival: queued ? null : merged(),
    live: new Live(spec, live, plan.window),
    permission: { granted: true },
    ledgerIsProtected: true,
    ...others,
  };
}

/** The gate's refusal of the facts with these changes. `edit` changes them further, in place. */
export function refusalOf(changes = {}, edit = () => {}) {
  const facts = factsWith(changes);
  edit(facts);
  return decide(facts);
}

export const codeOf = (changes, edit) => refusalOf(changes, edit)?.code;

/** An approver's second confirmation. */
export const confirmed = (count = 1, comment = {}) => ({
  comments: [{ author: BOB, body: `/confirm-deletes ${count}`, edited: false, ...comment }],
});
