import { expect, test } from 'vitest';
import { offerOf } from '../../runner/mcp/offer.ts';

const STATES = ['open', 'closed', 'locked'];

function offer(policy, field = {}, evidence = undefined) {
  const schema = { type: 'array', items: { type: 'object', properties: { state: { enum: STATES } } } };
  const document = {
    evidence: evidence ?? { request: { type: 'input', schema } },
    records: { from: 'request' },
    allow: { create: {}, update: {} },
    ...policy,
  };
  const found = offerOf({
    name: 'triage',
    document,
    fields: [{ name: 'status', type: 'string', value: 'row.state', ...field }],
  });
  expect(schema.items.properties.state.enum).toEqual(['open', 'closed', 'locked']);
  return found && { operations: found.operations, states: found.schema.items.properties.state.enum };
}
const veto = (when) => ({ tiers: { rules: [{ when, tier: 'veto' }] } });

test.each([
  ['allows nothing', { allow: undefined }],
  ['vetoes by default', { tiers: { default: 'veto' } }],
  ['vetoes everything by a rule', veto('true')],
  ['vetoes the one kind that it allows', { allow: { update: {} }, ...veto('op == "update"') }],
])('a spec that %s is not offered', (_name, policy) => expect(offer(policy)).toBeUndefined());

test('a spec without input is not offered', () => {
  expect(offer({}, {}, { request: { type: 'csv', path: 'a.csv' } })).toBeUndefined();
});

test('a kind that is always vetoed is not offered', () => {
  expect(offer(veto('op == "create" || before.status == "locked"')).operations).toEqual(['update']);
  const tiers = { default: 'veto', rules: [{ when: 'op == "update" && item.mine', tier: 'confirm' }] };
  expect(offer({ tiers }).operations).toEqual(['update']);
});

test.each([
  [veto('after.status == "locked"'), ['open', 'closed']],
  [veto('item.pinned || op != "delete" && after.status in ["locked", "closed"]'), ['open']],
  [{ allow: { update: { where: 'after.status != "closed"' } } }, ['open', 'locked']],
  [veto('after.status == "locked" && item.pinned'), STATES],
  [veto('after.status == "locked" && op == "create"'), STATES],
  [veto('after.status == "locked" && !has(after.note)'), STATES],
  [veto('after.status == "locked" && !("note" in after)'), STATES],
  [veto('after.status == "locked" && after.size() == 1'), STATES],
  [veto('before == null || plan.size() > 5'), STATES],
])('%j leaves the choices %j', (policy, states) => expect(offer(policy).states).toEqual(states));

test.each([{ when: 'before == null' }, { value: 'row.state + "!"' }])('a field with %j keeps its choices', (field) => {
  expect(offer(veto('after.status == "locked"'), field).states).toEqual(STATES);
});
