import { describe, expect, test } from 'vitest';
import { keysNamed, ordersIn, reasonForNo } from '../../../runner/stages/gate/orders.ts';
import { ALICE, BOB, codeOf, RUNNER, refusalOf, update } from '../../support/fast/facts.ts';

const settings = { forge: { type: 'github' }, approvers: [ALICE, BOB] };
const comment = (body, rest) => ({ author: ALICE, body, edited: false, ...rest });
const NONE = { drop: [], replan: false };

describe("an approver's orders", () => {
  test.each([
    [' /drop ann  12\r\nbob', { drop: ['ann', '12'] }],
    ['/drop "Ann \\"A\\" Lee" "open\nbob', { drop: ['Ann "A" Lee', '"open'] }],
    ['/replan \nplease', { replan: true }],
    ['/drop \nann', {}],
    ['/dropped ann', {}],
    ['do not /drop ann', {}],
  ])('are read from %j', (body, orders) => {
    expect(ordersIn(settings, [comment('Hello'), comment(body)])).toEqual({ ...NONE, ...orders });
  });

  test('come from no edited comment and from nobody else', () => {
    expect(ordersIn(settings, [comment('/drop a', { edited: true }), comment('/replan', { author: RUNNER })])).toEqual(
      NONE,
    );
  });

  test('name a key as it is, or in lower case', () => {
    const named = keysNamed(
      ['Ann', 'ann', 'bob'].map((key) => update(key)),
      ['Ann', 'BOB', 'cy'],
    );
    expect(named).toEqual({ keys: new Set(['Ann', 'bob']), unknown: ['cy'] });
  });

  test('end a plan that was merged with a dropped record in it', () => {
    const dropping = (words) => ({
      operations: [update('a'), update('b')],
      merge: { comments: [comment(`/drop ${words}`)] },
    });
    expect(refusalOf(dropping('b z'))).toMatchObject({ code: 'dropped', keys: ['b'] });
    expect(codeOf(dropping('z'))).toBeUndefined();
  });

  test('are no reason for a no, which is the last other word of an approver, cut short', () => {
    const others = [comment('/replan'), comment('Done', { author: RUNNER })];
    expect(reasonForNo(settings, others)).toMatch(/^it was closed/);
    const comments = [comment('Hm'), comment('x'.repeat(1001), { author: BOB }), ...others];
    expect(reasonForNo(settings, comments)).toBe(`bob wrote: ${'x'.repeat(1000)}`);
  });
});
