import { createHash, createPrivateKey, createPublicKey, sign } from 'node:crypto';
import nacl from 'tweetnacl';

// DSSE from its specification, with no code of the runner's. The runner signs with tweetnacl and checks with OpenSSL,
// so this does it the other way round.

const PKCS8 = Buffer.from('302e020100300506032b657004220420', 'hex');
const encoded = (type, body) => Buffer.concat([Buffer.from(`DSSEv1 ${type.length} ${type} ${body.length} `), body]);
const privateKey = (seed) => createPrivateKey({ key: Buffer.concat([PKCS8, seed]), format: 'der', type: 'pkcs8' });

export const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function keysFrom(seed) {
  const publicKey = createPublicKey(privateKey(seed)).export({ format: 'der', type: 'spki' }).subarray(-32);
  return { publicKey: publicKey.toString('base64'), secretKey: Buffer.concat([seed, publicKey]).toString('base64') };
}

export function envelopeFor(subject, hash, { publicKey, secretKey }) {
  const [payloadType, payload] = [`application/vnd.writepath.${subject}-hash.v1`, Buffer.from(hash)];
  const key = privateKey(Buffer.from(secretKey, 'base64').subarray(0, 32));
  const signatures = [{ keyid: publicKey, sig: sign(null, encoded(payloadType, payload), key).toString('base64') }];
  return JSON.stringify({ payload: payload.toString('base64'), payloadType, signatures });
}

/** Whether the envelope is this key's signature over the SHA-256 of these bytes. */
export function vouchesFor({ payload, payloadType, signatures: [{ sig }] }, bytes, publicKey) {
  const [body, signature, key] = [payload, sig, publicKey].map((text) => Buffer.from(text, 'base64'));
  return body.toString() === hashOf(bytes) && nacl.sign.detached.verify(encoded(payloadType, body), signature, key);
}

/** The envelope with the group's order added to its scalar: a second form that lax checkers accept. */
export function secondForm(envelope) {
  const { sig } = JSON.parse(envelope).signatures[0];
  const bytes = Buffer.from(sig, 'base64');
  const order = 2n ** 252n + 27742317777372353535851937790883648493n;
  const scalar = BigInt(`0x${Buffer.from(bytes.subarray(32)).reverse().toString('hex')}`) + order;
  bytes.set(Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex').reverse(), 32);
  return envelope.replace(sig, bytes.toString('base64'));
}
