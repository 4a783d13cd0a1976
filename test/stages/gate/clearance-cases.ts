import { describe, expect, test } from 'vitest';
import { Live } from '../../../runner/model/live.ts';
import { Clearance } from '../../../runner/stages/gate/clearance.ts';
import { Payload } from '../../../runner/stages/gate/payload.ts';
import { contact, factsWith, item, update } from '../../support/fast/facts.ts';

const ACCEPTED = { status: 'accepted' };
const grant = (facts) => Clearance.grant(facts, new Payload(facts));

function cleared(edit = () => {}) {
  const facts = factsWith({ operations: [update('a'), update('b')] });
  edit(facts);
  const clearance = grant(facts);
  const answers = [];
  const controls = { mayStart: () => false, answered: (...answer) => answers.push(answer) };
  const waveOf = (...operations) => clearance.wave(operations, facts.live, controls);
  return { facts, clearance, answers, waveOf, operations: facts.draft.operations };
}

describe('a write half gets', () => {
  test('nothing from a plan that the gate refuses, even for now', () => {
    for (const changes of [{ history: ['claim'] }, { ledgerIsProtected: false }]) {
      const refusal = grant(factsWith(changes));
      expect(refusal).not.toBeInstanceOf(Clearance);
      expect(refusal.code).toBeDefined();
    }
  });

  test('the changed fields of the operations in the wave, and no way to add to them', () => {
    const { waveOf, operations } = cleared();
    const { writes, mayStart } = waveOf(operations[1]);
    expect(writes.map(({ op, id, changes }) => [op, id, changes])).toEqual([['update', 'b', { seats: 20n }]]);
    expect(() => writes.push(writes[0])).toThrow(TypeError);
    expect(mayStart()).toBe(false);
  });

  test("each write with its record as the wave's read found it", () => {
    const { facts, clearance, operations } = cleared();
    const later = item('a', { owner: 'Eve' });
    const { writes } = clearance.wave([operations[0]], new Live(facts.spec, [later]), {});
    expect(writes[0].live).toMatchObject(later);
  });

  test('no operation from elsewhere, however like a cleared one it is', () => {
    const { waveOf, operations } = cleared();
    for (const other of [update('z'), update('b', { seats: 1000 }), { ...operations[1] }])
      expect(() => waveOf(operations[0], other)).toThrow('not cleared');
  });

  test('no operation twice in a wave', () => {
    const { waveOf, operations } = cleared();
    expect(() => waveOf(operations[0], operations[0])).toThrow('twice');
  });

  test('an unsent operation again, and an answered one never', () => {
    const { waveOf, operations } = cleared();
    const wave = waveOf(...operations);
    wave.answered(wave.writes[0], { status: 'unknown', reason: 'no answer' });
    expect(waveOf(operations[1]).writes).toHaveLength(1);
    expect(() => waveOf(operations[0])).toThrow('not cleared');
  });

  test('one say about each write of its wave, and none about others', () => {
    const { waveOf, operations, answers } = cleared();
    const wave = waveOf(operations[0]);
    for (const key of ['b', 'z', 'a', 'a']) wave.answered({ key }, ACCEPTED);
    expect(answers).toEqual([['a', ACCEPTED]]);
  });

  test('rule 11 to ask under its own lock', () => {
    const { waveOf, operations } = cleared();
    const { stillHolds } = waveOf(operations[0]);
    expect(stillHolds({ key: 'a' }, [item('a')])).toBe(true);
    expect(stillHolds({ key: 'a' }, [item('a', { seats: 11 })])).toBe(false);
    expect(stillHolds({ key: 'b' }, [item('b')])).toBe(false);
  });
});

describe('rule 5: the payload', () => {
  test('cannot be changed by the permission check, which sees it before it is sent', () => {
    const [write] = cleared().clearance.payload.writes;
    for (const part of [write, write.values, write.changes])
      expect(() => Object.assign(part, { id: 'other' })).toThrow(TypeError);
  });

  test("is not cleared on another plan's facts", () => {
    const other = new Payload(factsWith({ operations: [update('c')] }));
    expect(() => Clearance.grant(factsWith(), other)).toThrow('another plan');
  });

  test('passes while it is what was signed', () => {
    expect(cleared().clearance.payload.check()).toBeUndefined();
  });

  // These copies are not frozen, which stands for a fault in the freezing.
  test('is refused once a value in the plan has changed', () => {
    const { clearance, operations } = cleared(({ signed, draft }) => {
      signed.plan = structuredClone(signed.plan);
      draft.operations = signed.plan.operations;
    });
    expect(clearance.payload.check()).toBeUndefined();
    operations[1].after = contact('b', { seats: 1000 });
    expect(clearance.payload.check()?.code).toBe('payload-changed');
  });

  test('is refused once a value has changed in the copy whose seals are open', () => {
    const { clearance, operations } = cleared(({ draft }) => {
      draft.operations = structuredClone(draft.operations);
    });
    expect(clearance.payload.check()).toBeUndefined();
    operations[1].after.seats = 1000;
    expect(clearance.payload.check()?.code).toBe('payload-changed');
  });
});
