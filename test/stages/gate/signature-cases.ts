import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonical, sha256 } from '../../../runner/model/canonical.ts';
import { planId } from '../../../runner/model/layout.ts';
import { generateKeyPair, sign } from '../../../runner/model/signature.ts';
import { decide } from '../../../runner/stages/gate/index.ts';
import { checkSignature } from '../../../runner/stages/gate/signed-plan.ts';
import { factsWith } from '../../support/fast/facts.ts';

const KEY = generateKeyPair();
const OTHER = generateKeyPair();

/** The arguments for `checkSignature`, for the sample plan as `spell` writes it. */
function stored(spell = canonical, { keys = KEY, subject = 'plan' } = {}) {
  const { ref, plan, review } = factsWith().signed;
  const bytes = Buffer.from(spell(plan));
  const hash = sha256(bytes);
  const files = { 'plan.json': bytes, 'plan.sig': Buffer.from(sign(subject, hash, keys)), 'review.md': review };
  return [{ ...ref, id: planId(hash) }, files, [KEY.publicKey]];
}

const FEW = { maxLength: 3 };
const withKeys = (changes) => (plan) => canonical({ ...plan, ...changes });

describe('rule 1', () => {
  test('gives the plan, its hash and its review', () => {
    expect(checkSignature(...stored())).toEqual(factsWith().signed);
  });

  test.each(['plan.json', 'plan.sig'])('refuses a plan without %s', (name) => {
    const [ref, files, keys] = stored();
    expect(checkSignature(ref, { ...files, [name]: undefined }, keys).code).toBe('bad-signature');
  });

  test('refuses an unlisted key, and a signature that was made for a ledger entry', () => {
    expect(checkSignature(...stored(canonical, { keys: OTHER })).code).toBe('bad-signature');
    expect(checkSignature(...stored(canonical, { subject: 'entry' })).code).toBe('bad-signature');
  });

  test.each([
    ['no JSON', () => '{', 'malformed-plan'],
    ['null', () => 'null', 'malformed-plan'],
    ['indented', (plan) => JSON.stringify(plan, null, 1), 'malformed-plan'],
    ['a key twice', (plan) => canonical(plan).replace('"tier":', '"tier":"notify","tier":'), 'malformed-plan'],
    ['a format in quotes', withKeys({ format: '2' }), 'malformed-plan'],
    ['a later format', withKeys({ format: 2 }), 'unknown-format'],
  ])('refuses signed bytes that are %s', (_, spell, code) => {
    expect(checkSignature(...stored(spell)).code).toBe(code);
  });

  test.each([
    [{ operations: [] }, /at \/operations$/],
    [{ request: undefined }, /at \/$/],
  ])('says where %j breaks the format', (changes, place) => {
    const refusal = checkSignature(...stored(withKeys(changes)));
    expect(refusal).toMatchObject({ code: 'malformed-plan', reason: expect.stringMatching(place) });
  });

  test.each([{ id: '0'.repeat(32) }, { spec: 'other' }, { month: '2026-04' }])('refuses a copy at %j', (place) => {
    const [ref, files, keys] = stored();
    expect(checkSignature({ ...ref, ...place }, files, keys).code).toBe('malformed-plan');
  });

  test("no change to the bytes of a plan's files passes the gate", () => {
    const facts = factsWith();
    const [ref, files, keys] = stored();
    const verdictOn = (changed) => {
      const signed = checkSignature(ref, { ...files, ...changed }, keys);
      return ('plan' in signed ? decide({ ...facts, signed }) : signed)?.code;
    };
    expect(verdictOn({})).toBeUndefined();

    const splices = fc.tuple(fc.nat(), fc.nat(3), fc.array(fc.oneof(fc.nat(255), fc.constantFrom(10, 32, 61)), FEW));
    const property = fc.property(fc.constantFrom(...Object.keys(files)), splices, (name, [at, cut, put]) => {
      const bytes = Buffer.from([...files[name]].toSpliced(at % (files[name].length + 1), cut, ...put));
      fc.pre(!bytes.equals(files[name]));
      expect(verdictOn({ [name]: bytes })).toBe(name === 'review.md' ? 'review-differs' : 'bad-signature');
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('no bit of the envelope is spare', () => {
    const [ref, files, keys] = stored();
    const envelope = files['plan.sig'];
    // The signature's end, where base64 has bits that decode to nothing, and a spread over the rest.
    const places = [...envelope.keys()].filter((at) => at % 16 === 0 || at > envelope.length - 10);
    for (const [at, bit] of places.flatMap((at) => [1, 2, 4, 8, 32, 128].map((bit) => [at, bit]))) {
      const flipped = Buffer.from(envelope).fill(envelope[at] ^ bit, at, at + 1);
      expect(checkSignature(ref, { ...files, 'plan.sig': flipped }, keys).code).toBe('bad-signature');
    }
  });
});

describe('rule 5: a checked plan', () => {
  test.each([
    ['its tier', (plan) => Object.assign(plan, { tier: 'autonomous' })],
    ['its list of operations', (plan) => plan.operations.push(plan.operations[0])],
    ['a value', (plan) => Object.assign(plan.operations[0].after, { seats: 1000 })],
    ['what an operation changes', (plan) => plan.operations[0].changed.pop()],
  ])('takes no change to %s', (_, change) => {
    const { plan } = checkSignature(...stored());
    expect(() => change(plan)).toThrow(TypeError);
  });
});
