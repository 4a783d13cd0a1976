import { createHmac, randomBytes } from 'node:crypto';
import ed2curve from 'ed2curve';
import nacl from 'tweetnacl';
import { canonical } from './canonical.ts';
import type { Value } from './data.ts';
import { ValueError } from './errors.ts';
import type { KeyPair } from './signature.ts';

/** Each box has a key of its own, so one nonce serves for all. */
const BOX_NONCE = new Uint8Array(nacl.box.nonceLength);
/** Sealed values are padded to a multiple of this, so that their length gives little away. */
const PADDING = 64;

const bytesOf = (base64: string): Buffer => Buffer.from(base64, 'base64');

export function keyedDigest(key: string | Uint8Array, value: unknown): string {
  return createHmac('sha256', key).update(canonical(value)).digest('hex');
}

export function newDataKey(): Uint8Array {
  return randomBytes(nacl.secretbox.keyLength);
}

/** A function of the data key alone, so that whoever opens one box can check that the others hold the same key. */
export function boxDataKey(dataKey: Uint8Array, recipient: string): string {
  const publicKey = ed2curve.convertPublicKey(bytesOf(recipient));
  if (!publicKey) throw new ValueError(`${recipient} is not a public key`, 'make one with `writepath keygen`');
  const sender = nacl.box.keyPair.fromSecretKey(Buffer.from(keyedDigest(dataKey, recipient), 'hex'));
  return Buffer.concat([sender.publicKey, nacl.box(dataKey, BOX_NONCE, publicKey, sender.secretKey)]).toString(
    'base64',
  );
}

export function openDataKey(seal: Readonly<Record<string, string>>, keys: KeyPair): Uint8Array | undefined {
  const box = bytesOf(seal[keys.publicKey] ?? '');
  const split = nacl.box.publicKeyLength;
  if (box.length !== split + nacl.secretbox.keyLength + nacl.box.overheadLength) return undefined;
  const secretKey = ed2curve.convertSecretKey(bytesOf(keys.secretKey));
  return nacl.box.open(box.subarray(split), BOX_NONCE, box.subarray(0, split), secretKey) ?? undefined;
}

/** The tag is keyed with the plan key. It lets the planner, and nobody else, recognise a value that it saw before. */
export function sealValue(value: Value, tag: string, dataKey: Uint8Array): string {
  const json = Buffer.from(JSON.stringify(value));
  const padded = Buffer.alloc(Math.ceil(json.length / PADDING) * PADDING, ' ');
  json.copy(padded);
  const nonce = randomBytes(nacl.secretbox.nonceLength);
  return `sealed:${tag}:${Buffer.concat([nonce, nacl.secretbox(padded, nonce, dataKey)]).toString('base64')}`;
}

export function isSealed(value: Value): value is string {
  return typeof value === 'string' && value.startsWith('sealed:');
}

/** A sealed value without its box. */
export function tagOnly(sealed: Value): string {
  return String(sealed).split(':', 2).join(':');
}

export function openValue(sealed: Value, dataKey: Uint8Array): Value {
  const box = bytesOf(isSealed(sealed) ? (sealed.split(':')[2] ?? '') : '');
  const split = nacl.secretbox.nonceLength;
  const json = box.length > split && nacl.secretbox.open(box.subarray(split), box.subarray(0, split), dataKey);
  if (!json) throw new ValueError("a sensitive value is not sealed with the plan's key", 'propose again');
  return JSON.parse(Buffer.from(json).toString());
}
