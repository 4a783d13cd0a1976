import { sign } from 'node:crypto';
import nacl from 'tweetnacl';

// Signing in JavaScript is most of what the claim's tests cost, and is not mutated. OpenSSL gives the same bytes.
nacl.sign.detached = (message, secretKey) => {
  const [d, x] = [secretKey.subarray(0, 32), secretKey.subarray(32)].map((half) => half.toString('base64url'));
  return sign(null, message, { key: { kty: 'OKP', crv: 'Ed25519', d, x }, format: 'jwk' });
};
