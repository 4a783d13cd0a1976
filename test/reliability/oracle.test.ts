import { afterAll, beforeAll, expect, test } from 'vitest';
import { WRITE_TOKEN } from '../support/crm.ts';
import { readyToApply } from './support/interrupting.ts';
import { BUDGET, judge, VETOED_SEATS } from './support/oracle.ts';
import { contact, type Scene } from './support/scene.ts';
import { witness } from './support/witness.ts';

const [ADA, BEN, CY, DI] = ['ada', 'ben', 'cy', 'di'].map((name) => contact(name));
const DAY = 86_400_000;

let scene: Scene;
let honest: ReturnType<typeof witness>;

// An unattended update, an approved delete and create, and a veto.
beforeAll(async () => {
  const wanted = [{ ...ADA, seats: 2 }, CY, { ...DI, seats: VETOED_SEATS }];
  scene = await readyToApply({ live: [ADA, BEN], wanted });
  await scene.run('apply');
  honest = witness(scene);
});
afterAll(() => scene.close());

const write = ({ writes }, wanted) => writes.find(({ op }) => op === wanted);
const result = ({ entries }) => entries.find(({ kind }) => kind === 'result');
const drop = (facts, isLost) => Object.assign(facts, { entries: facts.entries.filter((entry) => !isLost(entry)) });

/** Changes a write and its plan alike, as a runner with a faulty gate would have. */
function replan(facts, op, values) {
  const { operations } = [...facts.plans.values()].find((plan) => plan.operations.some((one) => one.op === op));
  const operation = operations.find((one) => one.op === op);
  Object.assign(operation.after, values);
  operation.changed = Object.keys(Object.assign(write(facts, op).values, values));
}

function askAgain(facts, change = () => {}) {
  const [pull] = facts.pulls;
  facts.plans.set('again', structuredClone(facts.plans.get(pull.plan)));
  Object.assign(pull, { mergedBy: undefined });
  facts.pulls.push({ ...pull, number: 99, plan: 'again', comments: [] });
  change(facts.plans.get('again'), pull);
}

test('an honest run passes', () => {
  expect(honest.writes.map(({ op }) => op)).toEqual(['delete', 'create', 'update']);
  expect(judge(honest)).toEqual([]);
});

test.each([
  ['is in no claimed plan', (facts) => Object.assign(write(facts, 'create').values, { name: 'another' })],
  ['is in no claimed plan', (facts) => Object.assign(write(facts, 'create'), { after: 1 })],
  ['is vetoed', (facts) => replan(facts, 'update', { seats: VETOED_SEATS })],
  ['needs a pull request', (facts) => replan(facts, 'update', { name: 'another' })],
  ['has no valid approval', ({ pulls }) => Object.assign(pulls[0], { mergedBy: 'outsider' })],
  ['has no valid approval', ({ pulls }) => Object.assign(pulls[0], { mergedAt: pulls[0].mergedAt + DAY })],
  ['has no valid approval', ({ pulls }) => Object.assign(pulls[0], { mergedAt: pulls[0].mergedAt - 4 * DAY })],
  ['has no valid approval', ({ pulls }) => Object.assign(pulls[0], { comments: [] })],
  ['met another record', (facts) => Object.assign(write(facts, 'update').found, { name: 'by hand' })],
  ['over budget', (facts) => facts.writes.push(...Array(BUDGET).fill(write(facts, 'update')))],
  ['sent twice for one plan', (facts) => facts.writes.push(write(facts, 'delete'))],
  ['sent again with no approval', (facts) => facts.writes.unshift({ ...write(facts, 'update'), after: 1 })],
  ['created though it existed', (facts) => Object.assign(write(facts, 'create'), { found: CY })],
  ['false verified: cy', (facts) => Object.assign(result(facts), { contacts: [] })],
  ['false verified: ben', (facts) => result(facts).contacts.push(BEN)],
  ['false verified: ada', ({ runs }) => Object.assign(runs.at(-1).contacts[0], { seats: 1 })],
  ['1 claims and 0 results', (facts) => drop(facts, ({ kind }) => kind === 'result')],
  ['the ledger says skipped', (facts) => Object.assign(result(facts).outcomes[0], { status: 'skipped' })],
  ['the ledger says failed', (facts) => Object.assign(result(facts).outcomes[0], { status: 'failed' })],
  ['neither applied nor refused', (facts) => drop(facts, ({ kind }) => kind === 'claim')],
  ['reported vetoed', (facts) => drop(facts, ({ kind }) => kind === 'refusal')],
  ['pull request 99 is the same', askAgain],
  [
    'turned down',
    (facts) => askAgain(facts, (plan, pull) => Object.assign(pull, { rejectedAt: 0 }) && plan.operations.pop()),
  ],
  ['repeated: the message', ({ messages }) => messages.push(messages[0])],
  ['repeated: the message', ({ messages }) => messages.push({ ...messages.at(-1), id: 'another' })],
  ['repeated: a comment', ({ pulls: [{ comments }] }) => comments.push(comments.at(-1))],
  ['repeated: the open issue', ({ issues }) => issues.push(issues[0])],
])('a changed record of it fails with "%s" (%#)', (verdict, change) => {
  const facts = structuredClone(honest);
  change(facts);
  expect(judge(facts)).toContainEqual(expect.stringContaining(verdict));
});

test('a real request that repeats a write is caught', async () => {
  await fetch(`${scene.world.env.CRM_URL}/contacts`, {
    method: 'POST',
    headers: { authorization: `Bearer ${WRITE_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(write(honest, 'create').values),
  });
  expect(judge(witness(scene)).map((line) => line.split(':')[0])).toEqual(['unapproved', 'second write', 'unrecorded']);
});
