import fc from 'fast-check';
import { expect, test } from 'vitest';
import { publicKeyOf, sign, signerOf } from '../../runner/model/signature.ts';
import { envelopeFor, hashOf, keysFrom, secondForm, vouchesFor } from '../support/dsse.ts';

const SUBJECTS = ['plan', 'entry', 'checkpoint'];
const keyPairs = fc.uint8Array({ minLength: 32, maxLength: 32 }).map(keysFrom);

test('a signature is byte for byte what another implementation makes, and holds for nothing else', () => {
  const property = fc.property(keyPairs, fc.constantFrom(...SUBJECTS), fc.uint8Array(), (keys, subject, bytes) => {
    const [hash, listed] = [hashOf(bytes), [publicKeyOf(keys.secretKey)]];
    const envelope = sign(subject, hash, keys);
    expect(envelope).toBe(envelopeFor(subject, hash, keys));
    expect(vouchesFor(JSON.parse(envelope), bytes, keys.publicKey)).toBe(true);
    expect(SUBJECTS.filter((as) => signerOf(as, hash, envelope, listed) === keys.publicKey)).toEqual([subject]);
    expect(signerOf(subject, hashOf(hash), envelope, listed)).toBeUndefined();
    expect(signerOf(subject, hash, secondForm(envelope), listed)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});
