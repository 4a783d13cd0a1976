import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import nacl from 'tweetnacl';

/** Both halves in base64. The secret half is the 32-byte seed followed by the public key. */
export interface KeyPair {
  publicKey: string;
  secretKey: string;
}

/** A DSSE envelope whose payload is a SHA-256 in hex. */
interface Envelope {
  payloadType: string;
  payload: string;
  signatures: { keyid: string; sig: string }[];
}

/** Part of what is signed, so that a signature over one kind of thing is worthless for another. */
export type Subject = 'plan' | 'entry' | 'checkpoint';

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
const payloadType = (subject: Subject): string => `application/vnd.writepath.${subject}-hash.v1`;

export function generateKeyPair(): KeyPair {
  const { publicKey, secretKey } = nacl.sign.keyPair();
  return { publicKey: base64(publicKey), secretKey: base64(secretKey) };
}

/** Undefined when the text is not a secret key. */
export function publicKeyOf(secretKey: string): string | undefined {
  const bytes = Buffer.from(secretKey, 'base64');
  return bytes.length === nacl.sign.secretKeyLength ? base64(bytes.subarray(nacl.sign.seedLength)) : undefined;
}

/** DSSE's pre-authentication encoding. */
function signedBytes(subject: Subject, hash: string): Buffer {
  const type = payloadType(subject);
  return Buffer.from(`DSSEv1 ${type.length} ${type} ${hash.length} ${hash}`);
}

function envelopeText(subject: Subject, hash: string, keyid: string, sig: string): string {
  const envelope: Envelope = {
    payload: base64(Buffer.from(hash)),
    payloadType: payloadType(subject),
    signatures: [{ keyid, sig }],
  };
  return JSON.stringify(envelope);
}

export function sign(subject: Subject, hash: string, { publicKey, secretKey }: KeyPair): string {
  const signature = nacl.sign.detached(signedBytes(subject, hash), Buffer.from(secretKey, 'base64'));
  return envelopeText(subject, hash, publicKey, base64(signature));
}

const keyObjects = new Map<string, KeyObject>();

function keyObject(publicKey: string): KeyObject {
  const x = Buffer.from(publicKey, 'base64').toString('base64url');
  const key = keyObjects.get(publicKey) ?? createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  keyObjects.set(publicKey, key);
  return key;
}

/**
 * The listed key that signed this hash, if any. The envelope must be byte for byte what `sign` gives, so nothing
 * can ride along in it. Node checks, not tweetnacl: it is far quicker, and refuses a signature's second form.
 */
export function signerOf(
  subject: Subject,
  hash: string,
  envelope: string,
  keys: readonly string[],
): string | undefined {
  const signature = Buffer.from(/"sig":"([^"]*)"/.exec(envelope)?.[1] ?? '', 'base64');
  const key = keys.find((key) => envelope === envelopeText(subject, hash, key, base64(signature)));
  return key && verify(null, signedBytes(subject, hash), keyObject(key), signature) ? key : undefined;
}
