import { describe, expect, test } from 'vitest';
import { later, MINUTE } from '../../../runner/model/time.ts';
import { CREATED, codeOf, NOW, refusalOf, specWith, stamp, TARGET } from '../../support/fast/facts.ts';

describe('rule 2', () => {
  test('binds a plan to its repository and its spec', () => {
    expect(codeOf({ repository: 'example.com/acme/fork' })).toBe('wrong-repository');
    const edited = specWith({ limits: { changes: 5 } });
    expect(codeOf({}, (facts) => Object.assign(facts, { spec: edited }))).toBe('spec-changed');
  });

  test.each([
    [{ address: 'https://staging.example.com' }, /has https:\/\/staging/],
    [{ bound: { tenant: '7' } }, /has other settings/],
  ])('binds it to the target of each identity: %j', (change, reason) => {
    for (const targets of [
      [{ ...TARGET, ...change }, TARGET],
      [TARGET, { ...TARGET, ...change }],
    ])
      expect(refusalOf({ targets })).toMatchObject({ code: 'target-changed', reason: expect.stringMatching(reason) });
  });
});

describe("a plan's terms", () => {
  test('state what the spec says', () => {
    const spec = { description: 'Why.', approval: { maxAge: '2h', expires: '3h' }, window: { back: 1 } };
    const check = ({ signed, spec }) =>
      expect(signed.plan).toMatchObject({
        spec: { name: 'contacts', digest: spec.digest, description: 'Why.' },
        window: { from: '2026-03-01', to: '2026-03-02' },
        expiresAt: '2026-03-02T12:00:00.000Z',
        approval: { maxAge: 7_200_000, reviews: 0, forge: 'github' },
      });
    expect(codeOf({ spec }, check)).toBeUndefined();
  });

  test.each([
    ['expiresAt', later(CREATED, 1e10)],
    ['reversible', true],
    ['window', { from: '2020-01-01', to: '2030-01-01' }],
    ['fields', []],
    ['approval', { maxAge: 1, reviews: 0, forge: 'git' }],
  ])('cannot have another %s', (name, value) => {
    const reason = expect.stringContaining(`plan's ${name} `);
    expect(refusalOf({ plan: { [name]: value } })).toMatchObject({ code: 'malformed-plan', reason });
  });

  test('may be dated five minutes ahead, and no more', () => {
    expect(codeOf({ queued: true, plan: { createdAt: later(NOW, 5 * MINUTE) } })).toBeUndefined();
    expect(codeOf({ queued: true, plan: { createdAt: later(NOW, 5 * MINUTE + 1) } })).toBe('malformed-plan');
  });

  const spec = { evidence: { rows: { type: 'json' }, asked: { type: 'input', trust: 'agent' } } };
  const asked = stamp('asked', 'input', 'agent');
  test.each([
    ["in the spec's order", [stamp(), asked], undefined],
    ['in another order', [asked, stamp()], undefined],
    ['with more trust', [stamp(), stamp('asked', 'input')], 'malformed-plan'],
    ['with another type', [stamp('rows', 'csv'), asked], 'malformed-plan'],
    ['in part', [stamp()], 'malformed-plan'],
  ])('list the evidence %s', (_, evidence, code) => {
    expect(codeOf({ spec, plan: { evidence } })).toBe(code);
  });
});
