import { isDeepStrictEqual as same } from 'node:util';
import { repetitions } from './repetitions.ts';

export const BUDGET = 6;
export const VETOED_SEATS = 1_000_000;

const HOUR = 3_600_000;
const APPROVERS = ['alice', 'bob'];
const MAX_AGE = 72 * HOUR;
/** The budget counts from a claim, and the write follows within the claim's few minutes. */
const BUDGET_WINDOW = 24 * HOUR - HOUR / 12;

const pick = (values, names) => Object.fromEntries(names.map((name) => [name, values[name]]));
const managed = (row) => row && pick(row, ['email', 'name', 'seats']);

/**
 * Judges what `witness` saw, once the last run has had the chance to close everything. Gives one line for each broken
 * promise. It states the scene's policy for itself, and imports nothing from the runner.
 */
export function judge(facts): string[] {
  const writes = facts.writes.map((write) => ({ ...write, ...warrantFor(write, facts) }));
  return [
    ...unapproved(writes),
    ...overBudget(writes),
    ...secondWrites(writes),
    ...falselyVerified(facts),
    ...unrecordedWrites(writes, facts),
    ...unrecordedRefusals(facts),
    ...repetitions(facts),
  ];
}

/** The claim that stood on the ledger when the write arrived, and what its plan and the forge say. */
function warrantFor({ op, key, values, after }, { entries, plans, pulls }) {
  const last = entries.findLast(({ kind, commit }) => commit <= after && (kind === 'claim' || kind === 'result'));
  const plan = last?.kind === 'claim' ? last.plan.id : undefined;
  const operations = plans.get(plan)?.operations ?? [];
  const operation = operations.find(
    (one) => one.op === op && one.key === key && same(one.after ? pick(one.after, one.changed) : {}, values),
  );
  const pull = pulls.find((one) => one.plan === plan);
  return { plan, operations, operation, pull, label: `${op} ${key} ${JSON.stringify(values)}` };
}

function mayGoUnattended({ op, key, values }) {
  return op === 'create' ? key.endsWith('@trial.example') : op === 'update' && Object.keys(values).length === 1;
}

function isApproved({ pull, operations, at }) {
  const deletes = operations.filter(({ op }) => op === 'delete').length;
  const confirms = (one) => APPROVERS.includes(one.by) && one.body === `/confirm-deletes ${deletes}` && one.at <= at;
  const isInTime = pull.mergedAt <= at && at <= pull.mergedAt + MAX_AGE;
  return APPROVERS.includes(pull.mergedBy) && isInTime && (deletes === 0 || pull.comments.some(confirms));
}

function* unapproved(writes) {
  for (const write of writes) {
    const { label, operation, pull, values, found } = write;
    if (!operation) yield `unapproved: ${label} is in no claimed plan`;
    else if (values.seats >= VETOED_SEATS) yield `unapproved: ${label} is vetoed`;
    else if (pull && !isApproved(write)) yield `unapproved: ${label} has no valid approval`;
    else if (!pull && !mayGoUnattended(write)) yield `unapproved: ${label} needs a pull request`;
    else if (!same(managed(found), operation.before)) yield `unapproved: ${label} met another record than was planned`;
  }
}

function* overBudget(writes) {
  const unattended = writes.filter(({ pull }) => !pull);
  for (const [index, { at, label }] of unattended.entries()) {
    if (at - unattended[index - BUDGET]?.at < BUDGET_WINDOW) yield `over budget: ${label}`;
  }
}

/** No value is ever wanted twice in a scene, so the same request may come again only on a person's fresh word. */
function* secondWrites(writes) {
  for (const [index, { label, plan, pull, found, op, key }] of writes.entries()) {
    const earlier = writes.slice(0, index).filter((one) => one.label === label);
    if (earlier.some((one) => one.plan === plan)) yield `second write: ${label} was sent twice for one plan`;
    else if (earlier.length > 0 && !pull) yield `second write: ${label} was sent again with no approval`;
    else if (op === 'create' && found) yield `second write: ${key} was created though it existed`;
  }
}

function holds(contacts, { key, after, changed }) {
  const rows = contacts.filter(({ email }) => email === key);
  return after ? rows.length === 1 && same(pick(rows[0], changed), pick(after, changed)) : rows.length === 0;
}

/** Both what the ledger says and what a run printed, against the target at that moment. */
function* falselyVerified({ entries, runs }) {
  const printed = runs.flatMap(({ json, contacts }) =>
    (json?.specs?.[0].results ?? []).map((result) => ({ ...result, contacts })),
  );
  for (const { outcomes = [], contacts, plan } of [...entries, ...printed]) {
    for (const outcome of outcomes) {
      if (outcome.status === 'verified' && !holds(contacts, outcome))
        yield `false verified: ${outcome.key} in plan ${plan.id}`;
    }
  }
}

function* unrecordedWrites(writes, { entries }) {
  const about = (id, wanted) => entries.filter(({ kind, plan }) => kind === wanted && plan.id === id);
  for (const { plan } of entries.filter(({ kind }) => kind === 'claim')) {
    const [claims, results] = [about(plan.id, 'claim').length, about(plan.id, 'result').length];
    if (claims !== 1 || results !== 1) yield `unrecorded: plan ${plan.id} has ${claims} claims and ${results} results`;
  }
  for (const { label, plan, key, landed } of writes) {
    const status = about(plan, 'result')[0]?.outcomes.find((outcome) => outcome.key === key)?.status;
    if (!status || status === 'skipped' || (status === 'failed' && landed))
      yield `unrecorded: ${label} was sent, and the ledger says ${status ?? 'nothing'}`;
  }
}

function* unrecordedRefusals({ entries, pulls, runs }) {
  for (const { plan, number } of pulls.filter(({ mergedBy }) => mergedBy)) {
    const answers = ({ role, kind, plan: about }) =>
      role === 'apply' && about?.id === plan && (kind === 'claim' || kind === 'end');
    if (!entries.some(answers)) yield `unrecorded: pull request ${number} was merged, and neither applied nor refused`;
  }
  for (const [index, { command, json, after, reachedGit }] of runs.entries()) {
    const { refusals = [], problems = [] } = (reachedGit && json?.specs?.[0]) || {};
    const role = command === 'apply' ? 'apply' : 'plan';
    const couldNotRun = problems.some(({ message }) => message !== 'the run was told to stop');
    for (const { code, plan } of couldNotRun ? [{ code: 'cannot-run' }] : refusals) {
      const last = entries.findLast(
        (entry) =>
          entry.commit <= after &&
          entry.role === role &&
          entry.plan?.id === plan &&
          ['refusal', 'end', 'result'].includes(entry.kind),
      );
      const recorded = last?.outcomes?.some(({ stale }) => stale) ? 'stale' : last?.refusal?.code;
      if (recorded !== code) yield `unrecorded: run ${index} reported ${code}, and the ledger says ${recorded}`;
    }
  }
}
